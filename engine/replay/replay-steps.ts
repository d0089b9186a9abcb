// Replays a list of steps in a fresh browser, and judges the result by the contract.

import type { RunReport } from '../browser/report.js';
import { settle } from '../browser/settle.js';
import type { Stage } from '../browser/stage.js';
import { StepFailure } from '../browser/step-failure.js';
import { isWrite } from '../browser/traffic.js';
import { requestWithin } from '../guards/request.js';
import type { Sample } from '../skill/contract.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { judgeOutput, runChecks, type Subject } from './checks.js';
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

/** Stops at the first step that is not done: what comes after it assumes that it was. */
async function runSteps(session: Session, steps: Step[], options: ReplayOptions, report: RunReport): Promise<void> {
  for (const [index, step] of steps.entries()) {
    const run =
      options.intercept && !session.loginProblem ? options.intercept(session, step, index) : session.runStep(step);
    const { record, failure, withheld, uncertain } = await run;
    if (options.screenshots) record.screenshot = await session.screenshot();
    report.steps.push(record);
    options.onStep?.(record);
    if (withheld) {
      const untested = steps.slice(index).map(({ id }) => id);
      Object.assign(report, { outcome: 'withheld', withheld: { ...withheld, stepId: step.id }, untested });
    } else if (failure) Object.assign(report, { outcome: uncertain ? 'uncertain' : 'failed', failure });
    if (report.outcome !== 'passed') return;
  }
  // What a last click set off would be lost if the browser closed on it.
  const last = steps.at(-1);
  if (last && !last.expect && !hasTrait(last, 'reads')) await settle(session);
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

/** A run whose session ended may have failed for it, or read what the site shows to strangers. An effect is never redone. */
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
  stage: Stage,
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
  const session = await openSession(stage, skill, { ...options, beforeEffect });
  try {
    await runSteps(session, steps, options, report);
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
  const again = await replaySteps(stage, skill, { route, steps, sample }, options, false);
  return {
    ...again,
    warnings: ['The session ended during the run, so it logged in and began again.', ...again.warnings],
  };
}
