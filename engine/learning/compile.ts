// Turns a trace into steps, with no model.
import { textTemplate, urlTemplate } from '../shortcuts/template.js';
import type { Inputs } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import { generalise, placeholdersIn } from '../skill/placeholders.js';
import { addressOf, hasTrait, type Step, targetOf } from '../skill/playbook.js';
import type { Trace, TracedStep } from './trace.js';

const MAX_ID_WORDS = 3;
const FILLER = /^(the|an?|s|and|as|at|by|for|from|in|is|its|of|on|that|to|was|with)$/;

/** A field that was read again later was read wrongly, or too soon, the first time. */
function withLastReadings(steps: TracedStep[]): TracedStep[] {
  return steps.flatMap((traced, index) => {
    if (!hasTrait(traced.step, 'reads')) return [traced];
    const later = steps
      .slice(index + 1)
      .flatMap(({ step }) => (hasTrait(step, 'reads') ? Object.keys(step.fields) : []));
    const fields = Object.entries(traced.step.fields).filter(([name]) => !later.includes(name));
    return fields.length > 0 ? [{ ...traced, step: { ...traced.step, fields: Object.fromEntries(fields) } }] : [];
  });
}

function isSameAction(a: Step, b: Step): boolean {
  const action = ({ id: _id, intent: _intent, expect: _expect, ...rest }: Step) => rest;
  return sameData(action(a), action(b));
}

function withoutRepeats(steps: TracedStep[]): TracedStep[] {
  return steps.filter(({ step, reused }, index) => {
    const before = steps[index - 1];
    return !before || reused || !isSameAction(before.step, step);
  });
}

function matters({ step, leftMark, reused }: TracedStep): boolean {
  return Boolean(leftMark || reused || step.effect || hasTrait(step, 'reads'));
}

/** A step that fills in an input may change nothing today, when the page already holds that value, and still be needed. */
function usesPlaceholder({ step: { intent: _intent, ...step } }: TracedStep): boolean {
  return placeholdersIn(JSON.stringify(step)).length > 0;
}

/** Steps that bring the page back to a state that it was in before did nothing, unless one of them left a mark. */
function withoutDetours(steps: TracedStep[]): TracedStep[] {
  const kept: TracedStep[] = [];
  for (const traced of steps) {
    const since = kept.findIndex(({ state }, at) => state === traced.state && !kept.slice(at + 1).some(matters));
    const setsInput = since === kept.length - 1 && usesPlaceholder(traced);
    if (since < 0 || matters(traced) || setsInput) kept.push(traced);
    else {
      const detour = kept.splice(since + 1);
      kept.push(...detour.filter((step) => step.state === traced.state && usesPlaceholder(step)));
    }
  }
  return kept;
}

/** One effect is one step, however often the doer tried it. */
function withEffectsOnce(steps: TracedStep[]): TracedStep[] {
  return steps.filter(
    ({ step }, index) => !step.effect || steps.findIndex((other) => other.step.effect === step.effect) === index,
  );
}

function withPlaceholders(step: Step, inputs: Inputs, startUrl: string): Step {
  const general = { ...step, intent: generalise(step.intent, inputs) };
  if ('value' in general && !general.value.includes('{{')) {
    general.value = textTemplate([{ inputs, seen: general.value }]) ?? general.value;
  }
  if ('url' in general && !general.url.includes('{{') && general.url !== startUrl) {
    general.url = urlTemplate([{ inputs, seen: general.url }]) ?? general.url;
  }
  return general;
}

function doesSameJob(old: Step, step: Step): boolean {
  if (old.effect || step.effect) return old.effect === step.effect;
  if ('value' in old && 'value' in step) return old.value === step.value;
  if (hasTrait(old, 'reads') && hasTrait(step, 'reads'))
    return Object.keys(step.fields).some((name) => name in old.fields);
  return old.action === step.action;
}

/**
 * A new step that stands in for an old one takes its id and expectation, so that the proof can hold it to what the old one achieved.
 * Matching runs from the end, because the clicks that a redesign adds come before the one that does the job.
 */
function inheritedIds(steps: TracedStep[], old: Step[]): Map<TracedStep, string> {
  const ids = new Map(steps.filter(({ reused }) => reused).map((traced) => [traced, traced.step.id]));
  const free = () => old.filter(({ id }) => ![...ids.values()].includes(id));
  const sameTarget = (a: Step, b: Step) => sameData(targetOf(a), targetOf(b));
  for (const strictly of [true, false]) {
    for (const traced of steps.toReversed().filter((step) => !ids.has(step))) {
      const match = free().findLast(
        (step) => doesSameJob(step, traced.step) && (!strictly || sameTarget(step, traced.step)),
      );
      if (match) ids.set(traced, match.id);
    }
  }
  return ids;
}

function withIds(steps: TracedStep[], old: Step[]): Step[] {
  const inherited = inheritedIds(steps, old);
  const taken = new Set(old.map(({ id }) => id));
  const used = new Set<string>();
  return steps.map((traced) => {
    const { step } = traced;
    let id = inherited.get(traced);
    if (id === undefined || used.has(id)) {
      const words = step.intent
        .toLowerCase()
        .replace(/\{\{\w+\.|\|[^}]*/g, ' ')
        .match(/[a-z0-9]+/g) ?? [step.action];
      const stem =
        words
          .filter((word) => !FILLER.test(word))
          .slice(0, MAX_ID_WORDS)
          .join('-') || step.action;
      id = stem;
      for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`;
    }
    taken.add(id);
    used.add(id);
    const expect = step.expect ?? old.find((earlier) => earlier.id === id)?.expect;
    return { ...step, id, ...(expect && { expect }) };
  });
}

/**
 * The playbooks that a trace may mean, tidiest first. Whether a second click was a slip or the way to page three is
 * not in the trace, so where it matters there is more than one, and the verifier chooses.
 */
export function compile({ steps, inputs }: Pick<Trace, 'steps' | 'inputs'>, old: Step[] = []): Step[][] {
  const startUrl = addressOf(steps[0]?.step) ?? '';
  const done = steps
    .filter(({ status }) => status === 'ok' || status === 'withheld')
    .map((traced) => (traced.reused ? traced : { ...traced, step: withPlaceholders(traced.step, inputs, startUrl) }));
  const faithful = withEffectsOnce(withLastReadings(done));
  const direct = withoutDetours(faithful);
  const versions = [withoutRepeats(direct), direct, faithful];
  return versions
    .filter((version, index) => version.length !== versions[index - 1]?.length)
    .map((version) => withIds(version, old));
}
