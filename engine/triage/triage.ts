// Reproduces a failure in a fresh browser and names its cause, before anything is spent on it.

import { likeness } from '../anchors/likeness.js';
import { overlap } from '../anchors/words.js';
import type { Failure, RunReport } from '../browser/report.js';
import type { Stage } from '../browser/stage.js';
import { sampleWith } from '../replay/judgement.js';
import { replay } from '../replay/replay.js';
import type { Inputs } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import type { Skill } from '../skill/skill.js';
import { judgeRequests } from '../verify/achievement.js';
import { capture } from '../verify/capture.js';
import { holds, sampleInputs, samplesOf } from '../verify/verify.js';
import { type Reading, readEvidence } from './evidence.js';
import { type Ailment, type PastStep, reconcile } from './reconcile.js';

export interface Triage {
  cause: 'healthy' | 'flaky' | Reading['cause'];
  reason: string;
  /** The inputs that show the fault, and the run that did. */
  inputs: Inputs;
  report: RunReport;
  /** It does not fail on every run, so recorded failures stand in for "fails now". */
  intermittent: boolean;
  ailing?: Ailment;
}

export interface TriageOptions {
  failure?: { inputs: Inputs; failure: Failure };
  /** The steps of the playbook's recent runs, the latest first. */
  history?: PastStep[][];
  today: string;
  signal?: AbortSignal;
}

/** Three runs meet a fault that shows on every other load, wherever they start. */
const TRIES_TO_REPRODUCE = 3;
const FLAKES_THAT_ARE_DRIFT = 3;
const SAME_PLACE = 0.8;

type Run = Pick<Triage, 'inputs' | 'report'>;

function isClean(report: RunReport): boolean {
  return holds(report) && !report.degraded;
}

/** Every step ran and the answer is not the expected one: either the data moved on, or a step went astray unnoticed. */
async function explainWrongResult(
  stage: Stage,
  skill: Skill,
  { inputs, report }: Run,
  signal?: AbortSignal,
): Promise<Reading> {
  const message = report.failure?.message ?? '';
  const { anchors } = await capture(stage, skill, { inputs, repairing: skill.playbook, signal });
  for (const { id } of skill.playbook.steps) {
    const [old, now] = [skill.anchors.steps[id], anchors.steps[id]];
    const requests = judgeRequests(old?.achieved?.requests ?? [], now?.achieved?.requests ?? []);
    const wentIdle = old?.achieved?.changed && !now?.achieved?.changed;
    const moved = Object.entries(old?.fields ?? {}).some(([name, { element }]) => {
      const place = now?.fields?.[name]?.element;
      return (
        !place ||
        likeness(element, place, 'read').meaning < likeness(element, element, 'read').meaning * SAME_PLACE ||
        overlap(element.path, place.path) < overlap(element.path, element.path) * SAME_PLACE
      );
    });
    const holdsItStill = Object.values(old?.fields ?? {}).some(
      ({ element }) => element.text && report.page?.text.includes(element.text),
    );
    if (wentIdle || moved || holdsItStill || (requests && requests !== 'same')) {
      return { cause: 'drift', reason: `Step "${id}" runs, but no longer does what it did. ${message}` };
    }
  }
  const isSample = !!sampleWith(stage, skill, inputs);
  if (!isSample || Object.keys(skill.anchors.steps).length === 0) return { cause: 'drift', reason: message };
  return {
    cause: 'input',
    reason: `Every step does what it did, so the sample's expected values look stale. ${message}`,
  };
}

async function explain(stage: Stage, skill: Skill, run: Run, signal?: AbortSignal): Promise<Reading> {
  const { degraded, failure } = run.report;
  if (degraded && holds(run.report))
    return { cause: 'drift', reason: `The fast route fails, and the steps serve in its place. ${degraded.message}` };
  const reading = readEvidence(run.report);
  if (reading.cause === 'input') return { ...reading, reason: `A sample's inputs are stale. ${reading.reason}` };
  return reading.cause === 'drift' && failure?.kind === 'check'
    ? explainWrongResult(stage, skill, run, signal)
    : reading;
}

export async function triage(stage: Stage, skill: Skill, options: TriageOptions): Promise<Triage> {
  const { failure, history = [], today, signal } = options;
  const attempt = async (inputs: Inputs): Promise<Run> => {
    const login = failure?.failure.inLogin ? 'fresh' : true;
    return {
      inputs,
      report: await replay(stage, skill, { inputs, effects: { mode: 'stop' }, careful: true, login, signal }),
    };
  };
  const samples = samplesOf(skill).map((sample) => sampleInputs(stage, skill, sample));
  const isFailed = (inputs: Inputs): boolean => sameData(inputs, failure?.inputs);
  const ordered = [...samples.filter(isFailed), ...samples.filter((inputs) => !isFailed(inputs))];

  const passed: Run[] = [];
  for (let round = 0; round < (failure ? TRIES_TO_REPRODUCE : 1); round += 1) {
    for (const inputs of round === 0 ? ordered : ordered.slice(0, 1)) {
      const run = await attempt(inputs);
      if (isClean(run.report)) passed.push(run);
      else
        return {
          ...run,
          ...(await explain(stage, skill, run, signal)),
          intermittent: round > 0 || !!run.report.degraded,
        };
    }
  }

  if (failure && !samples.some(isFailed)) {
    const run = await attempt(failure.inputs);
    const { cause, reason } = readEvidence(run.report);
    const callers = `The samples pass, so the fault is in the caller's inputs. ${reason}`;
    const isCallers = cause === 'drift' || cause === 'input';
    if (!holds(run.report))
      return { ...run, cause: isCallers ? 'input' : cause, reason: isCallers ? callers : reason, intermittent: false };
  }

  const run = passed[0] as Run;
  const stepId = failure?.failure.stepId;
  const flakes = history.filter((steps) => steps.some(({ id, status }) => id === stepId && status === 'failed')).length;
  if (failure && flakes >= FLAKES_THAT_ARE_DRIFT && failure.failure.kind !== 'navigation') {
    const reason = `Step "${stepId}" passes now, but failed in ${flakes} of the last ${history.length} runs. ${failure.failure.message}`;
    return { ...run, cause: 'drift', reason, intermittent: true };
  }
  const { ailing } = reconcile(skill, history, today);
  if (ailing) return { ...run, cause: 'drift', reason: ailing.why, intermittent: true, ailing };
  if (!failure) return { ...run, cause: 'healthy', reason: 'Every sample passes.', intermittent: false };
  return {
    ...run,
    cause: 'flaky',
    reason: `It passes now, ${passed.length} times out of ${passed.length}.`,
    intermittent: false,
  };
}
