// The last test of a change that only weak signals support: the result must be seen to depend on it.

import { signatureOf } from '../anchors/requests.js';
import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import type { Anchor } from '../skill/anchors.js';
import { sameValue } from '../skill/compare.js';
import type { Inputs, Output } from '../skill/contract.js';
import { placeholdersIn } from '../skill/placeholders.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { casesOf } from '../verify/baseline.js';
import { isStillSent, judgeRequests, requestsAfter, requestsOf } from '../verify/observed-result.js';
import { otherValues } from '../verify/other-inputs.js';
import { tryOut } from '../verify/probing.js';
import type { Case } from './plan.js';
import { LIMIT } from './weights.js';

export interface Trial {
  browserEnv: BrowserEnvironment;
  mending: Case;
  candidate: Skill;
  /** What the candidate gave for the case's inputs. */
  output: Output;
  signal?: AbortSignal;
}

function attempt({ browserEnv, candidate, signal }: Trial, steps: Step[], inputs: Inputs): Promise<RunReport> {
  return tryOut(browserEnv, { ...candidate, playbook: { ...candidate.playbook, steps } }, inputs, signal);
}

function indexOf({ playbook }: Skill, id: string): number {
  return playbook.steps.findIndex((step) => step.id === id);
}

function anchorAfter(skill: Skill, id: string): Anchor | undefined {
  return skill.anchors.steps[skill.playbook.steps[indexOf(skill, id) + 1]?.id ?? ''];
}

/** The click only opens something, and what it opened goes on to make the very request that the old steps made. */
export function leadsToTheSameRequest({ mending, candidate }: Trial, id: string): boolean {
  const opens = (skill: Skill): boolean => {
    const next = anchorAfter(skill, id);
    // Two lists may offer the same choices, and the site may assume the sample's choice for one that is gone.
    return indexOf(skill, id) >= 0 && !!next?.fresh && next.element?.role !== 'option';
  };
  const asked = (skill: Skill): string[] => requestsAfter(skill, indexOf(skill, id));
  const isClick = candidate.playbook.steps[indexOf(candidate, id)]?.action === 'click';
  return (
    isClick &&
    opens(mending.skill) &&
    opens(candidate) &&
    judgeRequests(asked(mending.skill), asked(candidate)) === 'same'
  );
}

function inputOf(step: Step | undefined): string | undefined {
  const [input] = placeholdersIn(step && 'value' in step ? step.value : '').filter(({ scope }) => scope === 'inputs');
  return input?.name;
}

/** Another value entered there reaches the site under the name that the old field had. */
export async function sendsTheSameParameter(trial: Trial, id: string): Promise<boolean> {
  const { candidate, mending } = trial;
  const name = inputOf(candidate.playbook.steps.find((step) => step.id === id));
  const old = requestsOf(mending.skill.anchors);
  if (!name || !isStillSent(`{{inputs.${name}}}`, old, requestsOf(candidate.anchors))) return false;
  // The sample's own value proves nothing: the site may have made it the default of a field that is gone.
  const inputs = { ...mending.inputs, [name]: otherValues(candidate, name, mending.inputs).likeliest };
  const { traffic } = await attempt(trial, candidate.playbook.steps, inputs);
  return isStillSent(
    `{{inputs.${name}}}`,
    old,
    traffic.map((exchange) => signatureOf(exchange, inputs)),
  );
}

/** With another value in its field, or without its click and the choice that it opens, the run must no longer pass. */
export async function decidesTheResult(trial: Trial, id: string): Promise<boolean> {
  const { candidate, mending } = trial;
  const { steps } = candidate.playbook;
  const index = indexOf(candidate, id);
  const step = steps[index];
  if (!step || mending.inLogin) return false;
  const name = inputOf(step);
  const isTyped = name && hasTrait(step, 'typesText');
  const instead = isTyped ? [{ ...step, value: String(otherValues(candidate, name, mending.inputs).likeliest) }] : [];
  const isOpened = (later: Step): boolean => !later.effect && !!candidate.anchors.steps[later.id]?.element?.fresh;
  const after = steps.slice(index + 1);
  const kept = isTyped ? 0 : after.findIndex((later) => !isOpened(later));
  const changed = [...steps.slice(0, index), ...instead, ...(kept < 0 ? [] : after.slice(kept))];
  const { failure } = await attempt(trial, changed, mending.inputs);
  // A control that is left covered says that the steps are out of turn, and nothing of the result.
  return !!failure && failure.kind !== 'not-actionable';
}

/** A tie is broken when the run fails with each of the other elements in this one's place. */
export async function winsItsTie(trial: Trial, id: string, ties: Step[]): Promise<boolean> {
  for (const tie of ties) {
    const steps = trial.candidate.playbook.steps.map((step) => (step.id === id ? { ...tie, expect: undefined } : step));
    if (!(await attempt(trial, steps, trial.mending.inputs)).failure) return false;
  }
  return ties.length > 0;
}

/** A value that stays put when every input changes is a fixed text that happened to match. */
export async function followsTheInputs(trial: Trial, fields: string[]): Promise<boolean> {
  if (fields.length === 0 || Object.keys(trial.mending.inputs).length === 0) return true;
  const steps = trial.candidate.playbook.steps.map((step) => ({ ...step, expect: undefined }));
  const varied = Object.keys(trial.mending.inputs).map((name) => [
    name,
    otherValues(trial.candidate, name, trial.mending.inputs).likeliest,
  ]);
  const { output } = await attempt(trial, steps, Object.fromEntries(varied));
  return !fields.some((field) => sameValue(output[field], trial.output[field]));
}

/**
 * A value under another caption may be another figure that equals the old one for this sample. It is taken only on a
 * second case: another sample, which the proof will run, or what the old site answered to other inputs.
 */
export async function isTheSameFigure(trial: Trial, field: string): Promise<boolean> {
  const { skill, baseline } = trial.mending;
  const differs = (output: Output): boolean => field in output && !sameValue(output[field], trial.output[field]);
  if (skill.contract.samples.some(({ expect }) => differs(expect))) return true;
  const cases = casesOf(skill, baseline)
    .filter(({ output }) => differs(output))
    .slice(0, LIMIT.secondCases);
  for (const { inputs, output } of cases) {
    const now = await attempt(trial, trial.candidate.playbook.steps, { ...trial.mending.inputs, ...inputs });
    if (!sameValue(now.output[field], output[field])) return false;
  }
  return cases.length > 0;
}
