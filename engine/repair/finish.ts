// Makes a fix of a plan that has reached its end, or says why it is none.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { Anchors } from '../skill/anchors.js';
import { sameData } from '../skill/diff.js';
import { fieldsReadBy, type Playbook, type Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { casesOf } from '../verify/baseline.js';
import { capture } from '../verify/capture.js';
import { changesOf } from '../verify/changed-steps.js';
import type { Comparison } from '../verify/comparison.js';
import { compareEffect, firstEffect } from '../verify/effect-requests.js';
import { lostResult } from '../verify/kept.js';
import { compareCases, rereadFields } from '../verify/known-cases.js';
import { maySubstitute } from '../verify/substitute.js';
import { holds, whyNot } from '../verify/verify.js';
import {
  decidesTheResult,
  followsTheInputs,
  isTheSameFigure,
  leadsToTheSameRequest,
  sendsTheSameParameter,
  type Trial,
  winsItsTie,
} from './corroborate.js';
import type { Case, Option, Plan } from './plan.js';

export interface Fix {
  playbook: Playbook;
  anchors: Anchors;
  /** Set when it is the site's shared login steps that were mended. */
  site?: Skill['site'];
  rung: 're-anchor' | 'search';
  /** What changed, for the skill's pitfalls. */
  lesson: string;
}

export const NOTHING_TO_MEND = 'The playbook works as it is written.';
const MOST_NOTES = 3;

function guessedSteps({ taken }: Plan): Step[] {
  return taken.flatMap(({ trust, steps }) => (trust === 'likely' || trust === 'tied' ? steps : []));
}

/** A changed effect or list. The verifier judges these too, but by then the search cannot go on to its next candidate. */
async function compareEarly(
  { browserEnv, mending, candidate, output, signal }: Trial,
  plan: Plan,
): Promise<Comparison> {
  const { skill, baseline } = mending;
  const effectId = firstEffect(candidate)?.id;
  if (changesOf(skill, candidate).some(({ id }) => id === effectId)) {
    const found = await compareEffect(browserEnv, skill, candidate, {
      stored: baseline.effect,
      isChecked: true,
      signal,
    });
    // A guess that nothing speaks for is not worth a person's time.
    return found.isUnseen && guessedSteps(plan).some(({ id }) => id === effectId) ? { refuted: found.lacking } : found;
  }
  const reread = rereadFields(skill, candidate);
  const lists = fieldsReadBy(candidate.playbook.steps).filter(([, { each, table }]) => each || table);
  if (!lists.some(([name]) => reread.includes(name))) return {};
  return compareCases(browserEnv, skill, candidate, { cases: casesOf(skill, baseline), sampled: output, signal });
}

/** The first change that only weak signals support and that nothing bears out. */
async function unsupported(trial: Trial, plan: Plan): Promise<string | undefined> {
  const rehearsed = firstEffect(trial.candidate)?.id;
  for (const { id } of guessedSteps(plan).filter((step) => !('value' in step) && step.id !== rehearsed)) {
    const [old = {}, now = {}] = [trial.mending.skill, trial.candidate].map(({ anchors }) => anchors.steps[id]);
    if (maySubstitute(old, now, trial.output))
      return `The new target of "${id}" may be another command that shows the same result.`;
  }
  for (const { id, trust } of plan.doubts) {
    if (leadsToTheSameRequest(trial, id) || (await sendsTheSameParameter(trial, id))) continue;
    const { ties = [] } = plan.taken.find(({ steps }) => steps[0]?.id === id) ?? {};
    if ((await decidesTheResult(trial, id)) && (trust !== 'tied' || (await winsItsTie(trial, id, ties)))) continue;
    return `Nothing shows that the new target of "${id}" is the right one.`;
  }
  const recaptioned = plan.taken.flatMap(({ recaptionedFields = [] }) => recaptionedFields);
  for (const field of recaptioned) {
    if (await isTheSameFigure(trial, field)) continue;
    return `The value found for ${field} has another caption, and no second sample shows it to be the same figure.`;
  }
  const fields = plan.taken
    .flatMap(({ doubtedFields = [] }) => doubtedFields)
    .filter((field) => !recaptioned.includes(field));
  return (await followsTheInputs(trial, fields))
    ? undefined
    : `The text found for ${fields.join(', ')} does not follow the inputs.`;
}

/** New targets can be read in the playbook, so what was added, dropped or reworked is told first. */
function lessonOf(changes: Option[]): string {
  const ordered = changes.toSorted((a, b) => Number(a.change === 're-anchored') - Number(b.change === 're-anchored'));
  const notes = [...new Set(ordered.map(({ note }) => note))];
  if (notes.length === 0) return 'The site changed the addresses behind the same controls.';
  const more = notes.length > MOST_NOTES ? `; and ${notes.length - MOST_NOTES} more` : '';
  return `The site changed: ${notes.slice(0, MOST_NOTES).join('; ')}${more}.`;
}

/** With `lacking`, nothing contradicts the fix, and the search goes on for one that can be proved. */
export async function finish(
  browserEnv: BrowserEnvironment,
  mending: Case,
  plan: Plan,
  signal?: AbortSignal,
): Promise<(Fix & { lacking?: string }) | string> {
  const { skill, inputs, inLogin } = mending;
  const changes = plan.taken.filter(({ change }) => change !== 'none');

  if (changes.length === 0 && !mending.expectationFailed) return NOTHING_TO_MEND;
  const draft = { ...skill, playbook: { ...skill.playbook, steps: plan.steps } };
  const { playbook, anchors, report } = await capture(browserEnv, draft, {
    inputs,
    repairing: skill.playbook,
    inLogin,
    signal,
  });
  if (changes.length === 0 && sameData(playbook.steps, skill.playbook.steps)) return NOTHING_TO_MEND;
  if (!holds(report)) return whyNot(report);
  const candidate = { ...skill, playbook, anchors };
  const trial = { browserEnv, mending, candidate, output: report.output, signal };
  const objection = lostResult(skill, candidate) ?? (await unsupported(trial, plan));
  if (objection) return objection;
  const { refuted, lacking } = await compareEarly(trial, plan);
  if (refuted) return refuted;
  const rung = changes.every(({ change }) => change === 're-anchored') ? 're-anchor' : 'search';
  return {
    playbook,
    anchors,
    rung,
    lesson: lessonOf(changes),
    lacking,
  };
}
