// Finds which steps of a draft are effects, by what they are seen to send. Their words only say where to look.

import type { BrowserEnvironment } from '../browser/environment.js';
import { agrees, riskOfAddress, riskOfName } from '../guards/gate.js';
import type { Risk } from '../skill/contract.js';
import { locatorTexts } from '../skill/locator.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import { type Captured, type CaptureOptions, capture, effectName } from '../verify/capture.js';
import type { Draft } from './draft.js';
import { withoutOutputSchema } from './row-outputs.js';

/** They also close a message that something has been done, so they do not show that a question was asked. */
const ACKNOWLEDGES = /^(ok|okay|continue)$/i;

function changed(draft: Draft, id: string, change: Partial<Step>): Draft {
  const { playbook } = draft.skill;
  const steps = playbook.steps.map((step) => (step.id === id ? ({ ...step, ...change } as Step) : step));
  return { ...draft, skill: { ...draft.skill, playbook: { ...playbook, steps } } };
}

function declared(draft: Draft, id: string, name: string, risk: Risk): Draft {
  const { skill } = changed(draft, id, { effect: name });
  const effects = { [name]: { risk }, ...skill.contract.effects };
  return { ...draft, skill: { ...skill, contract: { ...skill.contract, effects } } };
}

/** What the recording says of a step's control. */
function recordedAs({ alternatives }: Draft, { id }: Step): { words: string; isLink: boolean } {
  const ways = alternatives[id] ?? [];
  const [words = ''] = ways.flatMap(
    ({ name, text, locator }) => name ?? text ?? (locator ? locatorTexts(locator) : []),
  );
  return { words, isLink: ways.some(({ role }) => role === 'link') };
}

function clicksAfter({ skill }: Draft, id: string): Step[] {
  const { steps } = skill.playbook;
  const isField = (step: Step, at: number): boolean =>
    'value' in (steps[at + 1] ?? {}) && step.action === 'click' && /textbox|combobox/.test(step.target.role ?? '');
  const from = steps.findIndex((step) => step.id === id);
  return steps.filter((step, at) => at > from && hasTrait(step, 'submits') && !isField(step, at));
}

/** Whether a control that reads as an effect only leads to one, as "Delete" does to "Are you sure?". */
function onlyLeadsOn(draft: Draft, { stepId, risk, seen }: NonNullable<Captured['rehearsed']>): boolean {
  if (!seen || seen.messaged || seen.writes.length > 0) return false;
  const [next] = clicksAfter(draft, stepId);
  if (seen.reads.length === 0) return risk === 'write' || next !== undefined;
  // Some sites act on a plain GET, and no rehearsal shows that. The person went on to confirm, so this one did not.
  const { words = '', isLink = false } = next ? recordedAs(draft, next) : {};
  if (agrees(words) ? !ACKNOWLEDGES.test(words) : !isLink && riskOfName(words) === risk) return true;
  return risk === 'write' && !seen.reads.some(riskOfAddress);
}

/** The step whose write was held as housekeeping, if the run shows that it was needed, or was all that the run did. */
function neededWrite({ housekeeping, report, effects }: Captured, draft: Draft): string | undefined {
  const last = housekeeping.at(-1);
  if (!last || report.withheld || Object.keys(effects).length > 0) return undefined;
  if (!report.failure) return Object.keys(report.output).length + report.downloads.length === 0 ? last : undefined;
  const ids = draft.skill.playbook.steps.map(({ id }) => id);
  return ids.indexOf(report.failure.stepId ?? '') - ids.indexOf(last) <= 1 ? last : undefined;
}

/** Replays the draft up to its first effect, as often as it takes to learn which step that is. Nothing is written. */
export async function captureToEffect(
  browserEnv: BrowserEnvironment,
  given: Draft,
  options: CaptureOptions,
): Promise<{ draft: Draft; captured: Captured; admitted: string[] }> {
  let [draft, admitted] = [given, options.admitted ?? []];
  for (;;) {
    const { alternatives, points } = draft;
    const captured = await capture(browserEnv, withoutOutputSchema(draft.skill), {
      ...options,
      alternatives,
      points,
      admitted,
    });
    const { rehearsed, report } = captured;
    const needed = neededWrite(captured, draft);
    const loading = captured.heldAtLoad.filter((line) => !admitted.includes(line));
    if (rehearsed && onlyLeadsOn(draft, rehearsed)) draft = changed(draft, rehearsed.stepId, { harmless: true });
    // A page may fetch what it shows by POST. What it sends as it loads, it sends for any visitor.
    else if (report.failure && loading.length > 0) admitted = [...admitted, ...loading];
    else if (needed) draft = declared(draft, needed, effectName(needed.replace(/^[a-z]+-/, '')) ?? needed, 'write');
    else {
      for (const { id, effect } of captured.playbook.steps) {
        const found = effect === undefined ? undefined : captured.effects[effect];
        if (effect && found) draft = declared(changed(draft, id, { harmless: undefined }), id, effect, found.risk);
      }
      return { draft, captured, admitted };
    }
  }
}

/** The steps after the first effect were not tried, so only their words can tell. A confirmation is part of that effect. */
export function withLaterEffects(given: Draft): Draft {
  const first = given.skill.playbook.steps.find(({ effect }) => effect);
  let [draft, last] = [given, first?.effect];
  for (const [index, step] of (first ? clicksAfter(given, first.id) : []).entries()) {
    const { words } = recordedAs(given, step);
    const [risk, lastRisk] = [riskOfName(words), draft.skill.contract.effects[last ?? '']?.risk];
    if (last && lastRisk && (risk === lastRisk || (index === 0 && agrees(words))))
      draft = declared(draft, step.id, last, lastRisk);
    else if (risk) {
      last = effectName(words) ?? step.id;
      draft = declared(draft, step.id, last, risk);
    }
  }
  return draft;
}
