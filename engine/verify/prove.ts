// Gathers the evidence for a proof: every sample passes three times, in fresh browsers and with no model.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import { sameData } from '../skill/diff.js';
import type { Skill } from '../skill/skill.js';
import { lostResult } from './kept.js';
import { type Proof, type ProofRun, proofOf } from './proof.js';
import { holds, samplesOf, type Verification, type VerifyOptions, verify, whyNot } from './verify.js';

export interface ProveOptions {
  /** Recorded failures stand in for "fails now". */
  intermittent?: boolean;
  signal?: AbortSignal;
}

const PASSES = 3;
/** A fault that triage met once may hide on the next load. */
const TRIES_TO_FAIL = 3;

const isFaulty = (report: RunReport): boolean => !holds(report) || Boolean(report.degraded);

function proofRuns(runs: Verification['runs'], subject: string): ProofRun[] {
  return runs.map(({ sample, report }) => ({
    sample,
    fault: isFaulty(report) ? `${subject} fails on the sample "${sample}". ${whyNot(report)}` : undefined,
    untested: report.untested,
  }));
}

/** Proves a skill that replaces no broken one: a new skill, or a faster route. */
export async function proveSkill(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  { heldOut, ...options }: Pick<VerifyOptions, 'route' | 'exploring' | 'signal'> & { heldOut?: string },
): Promise<{ proof: Proof; runs: Verification['runs'] }> {
  const { runs } = await verify(browserEnv, skill, { ...options, times: PASSES });
  return { proof: proofOf({ runs: proofRuns(runs, 'It'), heldOut }), runs };
}

/** Proves a fix, which also needs the old playbook to fail now. */
export async function prove(
  browserEnv: BrowserEnvironment,
  old: Skill,
  candidate: Skill,
  { intermittent, signal }: ProveOptions = {},
): Promise<Proof> {
  const samples = samplesOf(old).map(({ name }) => name);
  const objection = sameData(old.contract, candidate.contract)
    ? lostResult(old, candidate)
    : 'The fix changes the contract.';
  if (objection) return proofOf({ runs: [], samples, objection });

  const options = {
    careful: true,
    exploring: true,
    login: sameData(old.site, candidate.site) || 'fresh',
    signal,
  } as const;
  const was = await verify(browserEnv, old, { ...options, times: intermittent ? 1 : TRIES_TO_FAIL });
  const before = was.runs.find(({ report }) => isFaulty(report))?.report.screenshot;
  if (was.passed && !intermittent) {
    return proofOf({ runs: [], samples, objection: 'The old playbook passes now, so there is nothing to fix.' });
  }

  // The steps are what a fix changes, and a working fast route would hide them.
  const route = sameData(old.playbook.steps, candidate.playbook.steps) ? 'auto' : 'ui';
  const first = await verify(browserEnv, candidate, { ...options, route, screenshots: true });
  const rest = first.passed ? await verify(browserEnv, candidate, { ...options, route, times: PASSES - 1 }) : undefined;
  const runs = [...first.runs, ...(rest?.runs ?? [])];
  const { untested = [], checks = [], screenshot: after } = runs[0]?.report ?? {};
  const unchecked =
    untested.length > 0 && checks.length === 0
      ? 'The run stops before an effect, and the contract has no before-effect check to prove it by.'
      : undefined;
  const oldFails = !was.passed;
  return proofOf({ runs: proofRuns(runs, 'The fix'), samples, objection: unchecked, oldFails, before, after });
}
