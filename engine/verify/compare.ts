// Everything that sets a fix beside the working skill, once the fix is known to pass.

import { compareSteps } from './changed-steps.js';
import { type Comparison, merged } from './comparison.js';
import { editsOf, isPlainEdit } from './doubts.js';
import { compareEffect } from './effect-requests.js';
import { type Evidence, runExperiments } from './experiments.js';
import { compareCases, rereadFields } from './known-cases.js';
import { compareAfterEffect } from './receipts.js';
import type { Trial } from './trial.js';

/** Each costs a replay. Where the same controls get the same values and the same places are read, fewer do. */
const CASES = { most: 6, forPlainEdits: 2 };
const UNCHECKED = "The run stops before a person's step, and the contract has no before-effect check to prove it by.";

/** `effect` is given if its rehearsal has already begun. */
export function evidenceOf(trial: Trial, effect?: ReturnType<Evidence['effect']>): Evidence {
  const { old, candidate } = trial;
  const isPlain =
    editsOf(old, candidate).every((edit) => isPlainEdit(old, candidate, edit)) && !rereadFields(old, candidate)[0];
  const gathered: { [Kind in keyof Evidence]?: ReturnType<Evidence[Kind]> } = { effect };
  return {
    effect: () => (gathered.effect ??= compareEffect(trial)),
    cases: () => (gathered.cases ??= compareCases(trial, isPlain ? CASES.forPlainEdits : CASES.most)),
  };
}

export async function compare(trial: Trial, effect: ReturnType<Evidence['effect']>): Promise<Comparison> {
  const { browserEnv, old, candidate, baseline, report, inTurn } = trial;
  const { checks, untested, withheld } = report;
  const evidence = evidenceOf(trial, effect);
  return merged([
    withheld?.human && checks.length === 0 ? { lacking: UNCHECKED } : {},
    compareSteps(old, candidate, report),
    ...(await Promise.all([
      effect,
      inTurn(() => compareAfterEffect(browserEnv, old, candidate, { baseline, untested })),
      evidence.cases(),
      runExperiments(trial, evidence),
    ])),
  ]);
}
