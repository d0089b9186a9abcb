// Replays a list of steps in a fresh browser, and judges the result by the contract.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { CheckResult, KeptPage, RunReport, StepRecord } from '../browser/report.js';
import { settle } from '../browser/settle.js';
import { isWrite } from '../browser/traffic.js';
import type { Sample } from '../skill/contract.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { judgeOutput, runChecks, subjectOf } from './checks.js';
import { runSteps } from './interpreter.js';
import { blankReport, checksAt, failureOf } from './judgement.js';
import { keepPage } from './kept-page.js';
import { hasSessionEnded } from './login.js';
import { openSession } from './open-session.js';
import type { ReplayOptions } from './replay-options.js';
import type { Session } from './session.js';

/** The steps of one route, and the sample that judges them. */
interface RouteSteps {
  route: 'ui' | 'url';
  steps: Step[];
  sample?: Sample;
}

/** Runs the steps, and then the contract's checks. */
async function reportOnSteps(
  session: Session,
  { route, steps, sample }: RouteSteps,
  options: ReplayOptions,
): Promise<RunReport> {
  const { intercept, screenshots } = options;
  const records: StepRecord[] = [];
  const keptPages: KeptPage[] = [];
  let early: CheckResult[] | undefined;
  const stop = await runSteps(session, steps, {
    perform: intercept && !session.loginProblem ? (step, index) => intercept(session, step, index) : undefined,
    async after(step, { record, checks }) {
      records.push(screenshots ? { ...record, screenshot: await session.screenshot() } : record);
      early ??= checks;
      const isPastEffect = session.effects.length > 0 && !session.skill.contract.sandbox;
      // The order is placed, so a page that cannot be kept must not spoil the run.
      const page = isPastEffect && hasTrait(step, 'reads') && (await keepPage(session, step.id).catch(() => undefined));
      if (page) keptPages.push(page);
    },
  });
  const report = { ...blankReport(route), steps: records, checks: early ?? [], ...(keptPages[0] && { keptPages }) };
  const done = stop?.failure ? session.effects.filter(({ stepId }) => stepId !== stop.step.id) : [];
  for (const { name } of done)
    session.warn(`The effect "${name}" happened before this failure. A new run would cause it again.`);
  if (stop?.withheld) {
    const untested = steps.slice(stop.index).map(({ id }) => id);
    return { ...report, outcome: 'withheld', withheld: { ...stop.withheld, stepId: stop.step.id }, untested };
  }
  if (stop) return { ...report, outcome: stop.uncertain ? 'uncertain' : 'failed', failure: stop.failure };
  // Closing the browser at once would cut off what a last click set off.
  const last = steps.at(-1);
  if (last && !last.expect && !hasTrait(last, 'reads')) await settle(session);

  const { contract } = session.skill;
  const subject = subjectOf(session);
  const checks = [
    ...(early ?? (await runChecks(checksAt('before-effect', contract, sample), subject))),
    ...(await runChecks(checksAt('end', contract, sample), subject)),
    ...(await judgeOutput(contract, sample, subject)),
  ];
  const failure = failureOf(checks);
  return failure ? { ...report, checks, outcome: 'failed', failure } : { ...report, checks };
}

async function collect(session: Session, options: ReplayOptions, report: RunReport): Promise<RunReport> {
  const isShown = report.outcome !== 'passed' || options.screenshots;
  const [page, screenshot] = isShown ? await Promise.all([session.evidence(), session.screenshot()]) : [];
  await session.network.bodiesRead();
  session.throwIfLost();
  return {
    ...report,
    ...(isShown && { page, screenshot }),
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
  routeSteps: RouteSteps,
  options: ReplayOptions,
  mayRestart = true,
): Promise<RunReport> {
  const checksBeforeEffect = checksAt('before-effect', skill.contract, routeSteps.sample);
  const session = await openSession(browserEnv, skill, { ...options, checksBeforeEffect });
  try {
    const report = await collect(session, options, await reportOnSteps(session, routeSteps, options));
    if (!mayRestart || !(await mustRestart(session, report, options))) return report;
  } finally {
    await session.close();
  }
  // The next session finds the saved login dead, and logs in again.
  const again = await replaySteps(browserEnv, skill, routeSteps, options, false);
  return {
    ...again,
    warnings: ['The session ended during the run, so it logged in and began again.', ...again.warnings],
  };
}
