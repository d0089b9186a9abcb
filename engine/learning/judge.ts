// From a trace to a verdict. It rests on replays alone: what the doer claimed is ignored.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import { median } from '../shortcuts/measure.js';
import { inputsUsedBy } from '../shortcuts/walk.js';
import { sameData } from '../skill/diff.js';
import type { Step } from '../skill/playbook.js';
import { reviewSafety } from '../skill/review.js';
import type { Skill } from '../skill/skill.js';
import { capture } from '../verify/capture.js';
import { lostPromise, lostResult } from '../verify/kept.js';
import type { Proof } from '../verify/proof.js';
import { proveSkill } from '../verify/prove.js';
import { holds, sampleInputs, verify } from '../verify/verify.js';
import { compile } from './compile.js';
import type { Score } from './objective.js';
import { heldOutOf } from './samples.js';
import { outputOf, pageTextsOf, type Trace } from './trace.js';

export interface Verdict {
  passed: boolean;
  /** Why not, for an agent: it gives away nothing of the hidden sample. */
  reason?: string;
  /** Why not, for a person. */
  detail?: string;
  passes: number;
  retries: number;
  durationMs: number;
  untested: string[];
  /** Of a candidate that passed. Missing from verdicts that version 0.1.0 stored. */
  proof?: Proof;
}

export interface Judged {
  skill: Skill;
  verdict: Verdict;
  /** What the pages said, for the safety review of any words that are added later. */
  pageTexts: string[];
}

type Attempted = Pick<Trace, 'steps' | 'inputs'>;

function failed(reason: string, detail = reason): Verdict {
  return { passed: false, reason, detail, passes: 0, retries: 0, durationMs: 0, untested: [] };
}

/** Finds a missing effect or an unused input. That needs no replay, and loose checks would let it through. */
function omissionOf(skill: Skill, browserEnv: BrowserEnvironment): string | undefined {
  const { contract, playbook } = skill;
  const effect = Object.keys(contract.effects).find((name) => !playbook.steps.some((step) => step.effect === name));
  if (effect) return `No step causes the effect "${effect}".`;
  const used = inputsUsedBy(playbook.steps);
  const varies = (name: string) =>
    new Set(contract.samples.map((sample) => sampleInputs(browserEnv, skill, sample)[name])).size > 1;
  const unused = Object.keys(contract.inputs).find((name) => !used.includes(name) && varies(name));
  return unused && `No step uses {{inputs.${unused}}}, so the playbook would ignore that input.`;
}

function whyOf({ failure, withheld, checks }: RunReport): string {
  const at = failure?.stepId ? `Step ${failure.stepId}: ` : '';
  return failure
    ? at + failure.message
    : (checks.find(({ passed }) => !passed)?.description ?? withheld?.reason ?? 'It did not pass.');
}

async function verifySamples(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  { inputs }: Attempted,
  signal?: AbortSignal,
): Promise<Verdict> {
  const heldOut = heldOutOf(browserEnv, skill, inputs)?.name;
  const { proof, runs } = await proveSkill(browserEnv, skill, { heldOut, exploring: true, signal });
  const reports = runs.map(({ report }) => report);
  if (!proof.proved) {
    const bad = runs.find(({ report }) => !holds(report));
    const detail = bad ? `Sample "${bad.sample}" fails. ${whyOf(bad.report)}` : 'No sample was run.';
    const { kind = 'check', stepId } = bad?.report.failure ?? {};
    const hidden = `The hidden sample fails with "${kind}" ${stepId ? `at step ${stepId}` : 'after the last step'}. Its inputs differ from this run's.`;
    return failed(bad?.sample === heldOut ? hidden : detail, detail);
  }
  return {
    passed: true,
    passes: proof.passes,
    untested: proof.untested,
    retries: reports.flatMap(({ steps }) => steps).filter(({ status }) => status === 'retry').length,
    durationMs: Math.round(median(reports.map(({ durationMs }) => durationMs))),
    proof,
  };
}

/** A skill that had steps is also held to what they achieved. */
async function verdictOn(
  browserEnv: BrowserEnvironment,
  old: Skill,
  skill: Skill,
  trace: Attempted,
  signal?: AbortSignal,
): Promise<Verdict> {
  const blocks = reviewSafety(old, skill, { pageTexts: pageTextsOf(trace) }).filter(({ level }) => level === 'block');
  if (blocks.length > 0)
    return failed(`The safety review blocks it. ${blocks.map(({ message }) => message).join(' ')}`);
  const lost = old.playbook.steps.length > 0 && (lostPromise(old, skill) ?? lostResult(old, skill));
  return lost ? failed(lost) : verifySamples(browserEnv, skill, trace, signal);
}

/** Replays the steps to add their expectations and anchors. An old fast route is kept only if it still works. */
async function captured(
  browserEnv: BrowserEnvironment,
  old: Skill,
  steps: Step[],
  { inputs }: Attempted,
  signal?: AbortSignal,
): Promise<{ skill: Skill; report: RunReport }> {
  const kept = Object.entries(old.anchors.steps).filter(([id]) => steps.some((step) => step.id === id));
  const draft: Skill = {
    ...old,
    playbook: { ...old.playbook, steps },
    anchors: { version: 1, steps: Object.fromEntries(kept) },
  };
  const repairing = old.playbook.steps.length > 0 ? old.playbook : undefined;
  const { playbook, anchors, report } = await capture(browserEnv, draft, { inputs, repairing, signal });
  const skill = { ...draft, playbook, anchors };
  const serves = !playbook.fast || (await verify(browserEnv, skill, { route: 'fast', signal })).passed;
  return { skill: serves ? skill : { ...skill, playbook: { ...playbook, fast: undefined } }, report };
}

/** `costUsd` is what the doer spent on the attempt. */
export function scoreOf({ skill, verdict: { retries, durationMs } }: Judged, costUsd: number): Score {
  return { retries, durationMs, steps: skill.playbook.steps.length, costUsd };
}

/** Tries each playbook compiled from the trace, shortest first, and prefers one whose output equals the doer's. */
export async function judge(
  browserEnv: BrowserEnvironment,
  old: Skill,
  trace: Attempted,
  signal?: AbortSignal,
): Promise<Judged> {
  const pageTexts = pageTextsOf(trace);
  const results: Judged[] = [];
  for (const steps of compile(trace, old.playbook.steps)) {
    signal?.throwIfAborted();
    const draft = { ...old, playbook: { ...old.playbook, steps } };
    const omission = omissionOf(draft, browserEnv);
    if (omission) {
      results.push({ skill: draft, verdict: failed(omission), pageTexts });
      continue;
    }
    const { skill, report } = await captured(browserEnv, old, steps, trace, signal);
    const verdict = !holds(report)
      ? failed(`With this run's inputs, the replay fails. ${whyOf(report)}`)
      : await verdictOn(browserEnv, old, skill, trace, signal);
    if (verdict.passed && sameData(report.output, outputOf(trace.steps))) return { skill, verdict, pageTexts };
    results.push({ skill, verdict, pageTexts });
  }
  return results.find(({ verdict }) => verdict.passed) ?? (results.at(-1) as Judged);
}
