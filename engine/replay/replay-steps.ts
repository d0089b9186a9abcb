// Replays a list of steps in a fresh browser, and judges the result by the contract.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport, StepRecord } from '../browser/report.js';
import { settle } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { isWrite } from '../browser/traffic.js';
import { requestWithin } from '../guards/request.js';
import type { Sample } from '../skill/contract.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { judgeOutput, runChecks, type Subject } from './checks.js';
import { runSteps } from './interpreter.js';
import { blankReport, checksAt, failureOf } from './judgement.js';
import { hasSessionEnded } from './login.js';
import { openSession } from './open-session.js';
import type { ReplayOptions } from './replay-options.js';
import type { Session } from './session.js';
import { transportOf } from './transports.js';

function subjectOf(session: Session): Subject {
  const send = transportOf(session);
  return {
    session,
    inputs: session.inputs,
    output: session.output,
    get: (url) =>
      requestWithin(session.origins, send, { method: 'GET', url: new URL(url, session.skill.contract.url).href }),
    mask: (text) => session.mask(text),
  };
}

type StepsReport = Pick<RunReport, 'steps'> & Partial<Pick<RunReport, 'outcome' | 'failure' | 'withheld' | 'untested'>>;

async function reportOnSteps(session: Session, steps: Step[], options: ReplayOptions): Promise<StepsReport> {
  const { intercept, screenshots, onStep } = options;
  const records: StepRecord[] = [];
  const stop = await runSteps(session, steps, {
    perform: intercept && !session.loginProblem ? (step, index) => intercept(session, step, index) : undefined,
    async after(_, { record }) {
      if (screenshots) record.screenshot = await session.screenshot();
      records.push(record);
      onStep?.(record);
    },
  });
  if (stop?.withheld) {
    const untested = steps.slice(stop.index).map(({ id }) => id);
    return { steps: records, outcome: 'withheld', withheld: { ...stop.withheld, stepId: stop.step.id }, untested };
  }
  if (stop) return { steps: records, outcome: stop.uncertain ? 'uncertain' : 'failed', failure: stop.failure };
  // Closing the browser at once would cut off what a last click set off.
  const last = steps.at(-1);
  if (last && !last.expect && !hasTrait(last, 'reads')) await settle(session);
  return { steps: records };
}

async function collect(session: Session, options: ReplayOptions, report: RunReport): Promise<RunReport> {
  if (report.outcome !== 'passed' || options.screenshots) {
    [report.page, report.screenshot] = await Promise.all([session.evidence(), session.screenshot()]);
  }
  await session.network.bodiesRead();
  session.throwIfLost();
  return {
    ...report,
    output: session.secrets.maskAll(session.output),
    effects: session.effects.map(({ name }) => name),
    downloads: session.downloads,
    traffic: session.traffic.map((exchange) => ({ ...exchange })),
    warnings: [...session.warnings],
  };
}

/**
 * If the login expired during the run, the run may have failed for that, or read what the site shows when logged out.
 * It is then begun again, unless it may have changed something.
 */
async function mustRestart(session: Session, report: RunReport, options: ReplayOptions): Promise<boolean> {
  const { site, contract } = session.skill;
  if (!site?.login || options.login === false || options.intercept || session.loginProblem) return false;
  const mayHaveActed =
    report.effects.length > 0 ||
    (contract.sandbox &&
      report.traffic.some((exchange) => isWrite(exchange) && report.steps.some(({ id }) => id === exchange.stepId)));
  const isAtStake =
    report.outcome === 'failed' || (report.outcome === 'passed' && Object.keys(report.output).length > 0);
  return !mayHaveActed && isAtStake && hasSessionEnded(session, site.login);
}

export async function replaySteps(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  { route, steps, sample }: { route: 'ui' | 'url'; steps: Step[]; sample?: Sample },
  options: ReplayOptions,
  mayRestart = true,
): Promise<RunReport> {
  const { contract } = skill;
  const report = blankReport(route);
  let early = checksAt('before-effect', contract, sample);
  const beforeEffect = async (session: Session): Promise<void> => {
    report.checks.push(...(await runChecks(early, subjectOf(session))));
    early = [];
    const failure = failureOf(report.checks);
    if (failure) throw new StepFailure(failure.kind, failure.message);
  };
  const session = await openSession(browserEnv, skill, { ...options, beforeEffect });
  try {
    Object.assign(report, await reportOnSteps(session, steps, options));
    if (report.outcome === 'passed') {
      const subject = subjectOf(session);
      report.checks.push(...(await runChecks([...early, ...checksAt('end', contract, sample)], subject)));
      report.checks.push(...(await judgeOutput(contract, sample, subject)));
      const failure = failureOf(report.checks);
      if (failure) Object.assign(report, { outcome: 'failed', failure });
    }
    const collected = await collect(session, options, report);
    if (!mayRestart || !(await mustRestart(session, collected, options))) return collected;
  } finally {
    await session.close();
  }
  // The next session finds the saved login dead, and logs in again.
  const again = await replaySteps(browserEnv, skill, { route, steps, sample }, options, false);
  return {
    ...again,
    warnings: ['The session ended during the run, so it logged in and began again.', ...again.warnings],
  };
}
