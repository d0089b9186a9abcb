// Serves a run through the playbook's API route. No browser is opened unless the request needs its cookies.

import type { BrowserEnvironment } from '../browser/environment.js';
import { Origins } from '../browser/origins.js';
import type { Exchange, RunReport } from '../browser/report.js';
import { StepFailure } from '../browser/step-failure.js';
import { Refused } from '../guards/guards.js';
import { requestWithin, type Transport } from '../guards/request.js';
import { Secrets } from '../secrets/secrets.js';
import type { Sample } from '../skill/contract.js';
import { originsOf, type Skill } from '../skill/skill.js';
import { type ApiCall, type ApiRoute, callApi } from './api-route.js';
import { judgeOutput, runChecks, type Subject } from './checks.js';
import { openStart } from './interpreter.js';
import { blankReport, failureOf } from './judgement.js';
import { openSession } from './open-session.js';
import type { ReplayOptions } from './replay-options.js';
import { transportOf, withBareTransport } from './transports.js';

type Answer = Pick<RunReport, 'output' | 'checks' | 'failure'>;

async function withTransport<T>(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  route: ApiRoute,
  options: ReplayOptions,
  work: (send: Transport) => Promise<T>,
): Promise<T> {
  if (!route.browser && !skill.site?.login) return withBareTransport(browserEnv, skill, options.signal, work);
  const session = await openSession(browserEnv, skill, options);
  try {
    const { failure, withheld } = skill.site?.login ? (session.loginProblem ?? {}) : await openStart(session);
    if (withheld) throw new Refused(withheld);
    if (failure) throw new StepFailure(failure.kind, failure.message);
    return await work(transportOf(session));
  } finally {
    await session.close();
  }
}

/** What the route read, and what the contract's checks make of it. */
async function answerOf(route: ApiRoute, sample: Sample | undefined, call: ApiCall): Promise<Answer> {
  const { skill, inputs, secrets, origins, send } = call;
  const { contract } = skill;
  const output = await callApi(route, call);
  const subject: Subject = {
    inputs,
    output,
    get: (url) => requestWithin(origins, send, { method: 'GET', url: new URL(url, contract.url).href }),
    mask: (text) => secrets.mask(text),
  };
  const checks = [
    ...(await runChecks([...contract.checks, ...(sample?.checks ?? [])], subject)),
    ...(await judgeOutput(contract, sample, subject)),
  ];
  return { output: secrets.maskAll(output), checks, failure: failureOf(checks) };
}

export async function replayApi(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  { route, sample }: { route: ApiRoute; sample?: Sample },
  options: ReplayOptions,
): Promise<RunReport> {
  const { inputs, exploring } = options;
  const started = performance.now();
  const secrets = new Secrets(browserEnv.env);
  const origins = new Origins(originsOf(skill));
  const traffic: Exchange[] = [];
  let advice: string | undefined;
  const answer = await withTransport(browserEnv, skill, route, options, (transport) => {
    const send: Transport = async (request) => {
      const reply = await transport(request);
      advice = reply.advice?.message;
      return reply;
    };
    return answerOf(route, sample, { skill, inputs, secrets, origins, send, exploring, traffic });
  }).catch((error): Answer => {
    options.signal?.throwIfAborted();
    if (!(error instanceof StepFailure || error instanceof Refused)) throw error;
    const message = secrets.mask(advice ? `${error.message} ${advice}` : error.message);
    return { output: {}, checks: [], failure: { kind: 'fast-route', message } };
  });
  const report = { ...blankReport('api'), ...answer, traffic };
  const record = {
    id: 'fast',
    intent: "Ask the site's API",
    action: 'request',
    status: report.failure ? 'failed' : 'ok',
    reason: report.failure?.message,
    durationMs: Math.round(performance.now() - started),
  } as const;
  return { ...report, steps: [record], outcome: report.failure ? 'failed' : 'passed' };
}
