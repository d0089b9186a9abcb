// The proof of a fix: the old playbook fails now, and the new one passes every sample three times with no model.

import type { Stage } from '../browser/stage.js';
import { sameData } from '../skill/diff.js';
import type { Skill } from '../skill/skill.js';
import { lostAchievement } from './kept.js';
import { holds, samplesOf, verify, whyNot } from './verify.js';

export interface Proof {
  proved: boolean;
  /** Why not. */
  reason?: string;
  oldFails: boolean;
  passes: number;
  attempts: number;
  samples: string[];
  /** Ids of the steps that were not run, because they come at or after an effect. */
  untested: string[];
  before?: Uint8Array;
  after?: Uint8Array;
}

export interface ProveOptions {
  /** Recorded failures stand in for "fails now". */
  intermittent?: boolean;
  signal?: AbortSignal;
}

const PASSES = 3;
/** A fault that triage met once may hide on the next load. */
const TRIES_TO_FAIL = 3;

export async function prove(
  stage: Stage,
  old: Skill,
  candidate: Skill,
  { intermittent, signal }: ProveOptions = {},
): Promise<Proof> {
  const proof: Proof = {
    proved: false,
    oldFails: false,
    passes: 0,
    attempts: 0,
    untested: [],
    samples: samplesOf(old).map(({ name }) => name),
  };
  const objection = sameData(old.contract, candidate.contract)
    ? lostAchievement(old, candidate)
    : 'The fix changes the contract.';
  if (objection) return { ...proof, reason: objection };

  const options = {
    careful: true,
    exploring: true,
    login: sameData(old.site, candidate.site) || 'fresh',
    signal,
  } as const;
  const was = await verify(stage, old, { ...options, times: intermittent ? 1 : TRIES_TO_FAIL });
  const failed = was.runs.find(({ report }) => !holds(report) || report.degraded);
  Object.assign(proof, { oldFails: !was.passed, before: failed?.report.screenshot });
  if (was.passed && !intermittent)
    return { ...proof, reason: 'The old playbook passes now, so there is nothing to fix.' };

  // The steps are what a fix changes, and a working fast route would hide them.
  const route = sameData(old.playbook.steps, candidate.playbook.steps) ? 'auto' : 'ui';
  const first = await verify(stage, candidate, { ...options, route, screenshots: true });
  const rest = first.passed ? await verify(stage, candidate, { ...options, route, times: PASSES - 1 }) : undefined;
  const runs = [...first.runs, ...(rest?.runs ?? [])];
  const miss = runs.find(({ report }) => !holds(report) || report.degraded);
  const { untested = [], checks = [], screenshot } = runs[0]?.report ?? {};
  const passes = runs.filter(({ report }) => holds(report) && !report.degraded).length;
  Object.assign(proof, { passes, attempts: runs.length, untested, after: screenshot });
  if (miss) return { ...proof, reason: `The fix fails on the sample "${miss.sample}". ${whyNot(miss.report)}` };
  if (untested.length > 0 && checks.length === 0) {
    return {
      ...proof,
      reason: 'The run stops before an effect, and the contract has no before-effect check to prove it by.',
    };
  }
  return { ...proof, proved: true };
}
