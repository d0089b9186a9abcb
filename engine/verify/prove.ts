// Gathers the evidence for a proof: every sample passes three times, in fresh browsers and with no model, and the fix
// does what the baseline says that the working skill did.

import { isWrite } from '../anchors/requests.js';
import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import { readEvidence } from '../replay/failure-cause.js';
import type { Inputs, Sample } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import { reviewSafety } from '../skill/review.js';
import type { Skill } from '../skill/skill.js';
import { type Baseline, casesOf } from './baseline.js';
import { compareSteps } from './changed-steps.js';
import { type Comparison, merged } from './comparison.js';
import { compareEffect, unguardedEffect } from './effect-requests.js';
import { lostPromise, lostResult } from './kept.js';
import { compareCases } from './known-cases.js';
import { requestsOf } from './observed-result.js';
import { type Proof, type ProofRun, proofOf } from './proof.js';
import { compareAfterEffect } from './receipts.js';
import { holds, sampleInputs, samplesOf, type Verification, type VerifyOptions, verify, whyNot } from './verify.js';

export interface ProveOptions {
  baseline?: Baseline;
  /** The inputs that showed the fault. If no sample has them, the fix must pass on them too. */
  inputs?: Inputs;
  /** Recorded failures stand in for "fails now". */
  intermittent?: boolean;
  /** A person's change is judged whether or not the old version fails. */
  oldMayPass?: boolean;
  signal?: AbortSignal;
}

const PASSES = 3;
/** A fault that triage met once may hide on the next load. */
const TRIES_TO_FAIL = 3;

const isFaulty = (report: RunReport): boolean => !holds(report) || Boolean(report.degraded);

export function proofRuns(runs: Verification['runs'], subject: string): ProofRun[] {
  return runs.map(({ sample, report }) => ({
    sample,
    fault: isFaulty(report) ? `${subject} fails on the sample "${sample}". ${whyNot(report)}` : undefined,
    couldNotRun: !holds(report) && /outage|blocked/.test(readEvidence(report).cause),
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

/** Sessions that write, log in or count against a limit of the site could disturb each other. */
function mayOverlap(old: Skill, candidate: Skill): boolean {
  const { contract, playbook, site } = candidate;
  const isLimited = !!site?.concurrency || Object.values(site?.accounts ?? {}).some(({ concurrency }) => concurrency);
  const writes = playbook.steps.some(({ effect }) => effect) || requestsOf(candidate.anchors).some(isWrite);
  return !isLimited && !writes && Object.keys(contract.secrets).length === 0 && sameData(old.site, site);
}

async function both<A, B>(sideBySide: boolean, first: () => Promise<A>, second: () => Promise<B>): Promise<[A, B]> {
  return sideBySide ? Promise.all([first(), second()]) : [await first(), await second()];
}

function samplesWith(browserEnv: BrowserEnvironment, skill: Skill, inputs: Inputs | undefined): Sample[] {
  const samples = samplesOf(skill);
  const isSampled = samples.some((sample) => sameData(sampleInputs(browserEnv, skill, sample), inputs));
  return !inputs || isSampled ? samples : [...samples, { name: 'the failed call', inputs, expect: {}, checks: [] }];
}

/** `report` is the fix's run of the first sample. */
async function compare(
  browserEnv: BrowserEnvironment,
  [old, candidate]: [Skill, Skill],
  report: RunReport,
  { baseline = { cases: [] }, signal }: ProveOptions,
): Promise<Comparison> {
  const { output: sampled, checks, untested, withheld } = report;
  const isChecked = checks.length > 0;
  const unchecked = "The run stops before a person's step, and the contract has no before-effect check to prove it by.";
  return merged([
    withheld?.human && !isChecked ? { lacking: unchecked } : {},
    compareSteps(old, candidate, report),
    await compareEffect(browserEnv, old, candidate, { stored: baseline.effect, isChecked, signal }),
    await compareAfterEffect(browserEnv, old, candidate, { baseline, untested }),
    await compareCases(browserEnv, old, candidate, { cases: casesOf(old, baseline), sampled, signal }),
  ]);
}

/** What rules a fix out before it may be run at all. */
export function objectionTo(old: Skill, candidate: Skill): string | undefined {
  if (!sameData(old.contract, candidate.contract)) return 'The fix changes the contract.';
  const blocked = reviewSafety(old, candidate).find(({ level }) => level === 'block');
  if (blocked) return `The safety review refused it: ${blocked.message}`;
  return lostPromise(old, candidate) ?? unguardedEffect(old, candidate);
}

/** Gives the verdict on a fix, whoever wrote it. Its anchors must come from a real replay. */
export async function prove(
  browserEnv: BrowserEnvironment,
  old: Skill,
  candidate: Skill,
  given: ProveOptions = {},
): Promise<Proof> {
  const { baseline, inputs, intermittent, oldMayPass, signal } = given;
  const chosen = samplesWith(browserEnv, old, inputs);
  const samples = chosen.map(({ name }) => name);
  const objection = objectionTo(old, candidate) ?? lostResult(old, candidate);
  if (objection) return proofOf({ runs: [], samples, objection });

  const login = sameData(old.site, candidate.site) || 'fresh';
  const options = { samples: chosen, careful: true, exploring: true, login, signal } as const;
  // The steps are what a fix changes, and a working fast route would hide them.
  const route = sameData(old.playbook.steps, candidate.playbook.steps) ? 'auto' : 'ui';
  const sideBySide = !intermittent && mayOverlap(old, candidate);
  const isFaultOnRecord = intermittent || oldMayPass || !!baseline?.receipts?.failed;
  const [was, first] = await both(
    sideBySide,
    () => verify(browserEnv, old, { ...options, times: isFaultOnRecord ? 1 : TRIES_TO_FAIL }),
    () => verify(browserEnv, candidate, { ...options, route, screenshots: true }),
  );
  if (was.passed && !isFaultOnRecord)
    return proofOf({ runs: [], samples, objection: 'The old playbook passes now, so there is nothing to fix.' });

  const report = first.runs[0]?.report as RunReport;
  const [rest, { refuted, ...comparison }] = first.passed
    ? await both(
        sideBySide,
        () => verify(browserEnv, candidate, { ...options, route, times: PASSES - 1 }),
        () => compare(browserEnv, [old, candidate], report, given),
      )
    : [undefined, merged([])];
  return proofOf({
    runs: proofRuns([...first.runs, ...(rest?.runs ?? [])], 'The fix'),
    samples,
    objection: refuted,
    ...comparison,
    oldFails: !was.passed,
    before: was.runs.find((run) => isFaulty(run.report))?.report.screenshot,
    after: report.screenshot,
  });
}
