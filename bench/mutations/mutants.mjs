// Small edits of a right playbook. Each is `{ kind, steps }`. Whether one is right is for the oracle to say.
import { sameData } from '../../dist/engine/skill/diff.js';
import { fillAll } from '../../dist/engine/skill/placeholders.js';

const without = (object, key) => Object.fromEntries(Object.entries(object).filter(([name]) => name !== key));
const usesInput = (value) => JSON.stringify(value).includes('{{inputs.');
const isEntry = (step) => 'value' in (step ?? {});

/** An edited step loses its expectation, which would give a careless fix away. */
const replaced = (steps, id, ...edits) =>
  steps.flatMap((step) => (step.id === id ? edits.map((edit) => without({ ...step, ...edit }, 'expect')) : step));

function withField(steps, { id, fields }, name, edit) {
  return replaced(steps, id, { fields: { ...fields, [name]: edit(fields[name]) } });
}

function retargeted(steps, { stepId, field }, target) {
  const step = steps.find(({ id }) => id === stepId);
  return field ? withField(steps, step, field, (was) => ({ ...was, target })) : replaced(steps, stepId, { target });
}

function* shorterLists(steps, step) {
  for (const [name, { each, next, target }] of Object.entries(step.fields ?? {})) {
    if (!each) continue;
    if (next) yield withField(steps, step, name, (was) => without(was, 'next'));
    if (next) yield withField(steps, step, name, (was) => ({ ...was, maxPages: 1 }));
    for (const most of [2, 3, 4]) {
      const css = `${target.css ?? '*'}:nth-child(-n+${most})`;
      yield withField(steps, step, name, (was) => ({ ...was, target: { ...target, css } }));
    }
  }
}

function* mistakesIn(steps, step, inputs) {
  const { id, action, value } = step;
  const mutant = (kind, edited) => ({ kind, steps: edited });
  const instead = (kind, ...edits) => mutant(kind, replaced(steps, id, ...edits));
  if (step.target && !step.effect) yield instead('a dropped filter or step');
  if (action === 'check') yield instead('the opposite action', { action: 'uncheck' });
  if (action === 'check') yield instead('the opposite action', {}, { id: `${id}-again`, action: 'click' });
  if (usesInput(without(step, 'intent')) && action !== 'navigate') {
    const constant = { ...fillAll(step, { inputs }), id };
    yield instead('a constant in place of an input', constant);
    // The input is still entered, and then overwritten.
    if (isEntry(step)) yield instead('a constant in place of an input', { id: `${id}-first` }, constant);
    if (isEntry(step)) yield instead('a constant in place of an input', {}, { ...constant, id: `${id}-again` });
  }
  const next = steps[steps.indexOf(step) + 1];
  if (action === 'fill' && next?.action === 'fill') {
    const swapped = replaced(replaced(steps, id, { value: next.value }), next.id, { value });
    yield mutant('inputs that changed places', swapped);
  }
  for (const edited of shorterLists(steps, step)) yield mutant('a shorter list', edited);
}

function* harmlessEditsOf(steps, step) {
  const { id, action, target, intent } = step;
  const place = steps.indexOf(step);
  const next = steps[place + 1];
  const before = (added) => steps.toSpliced(place, 0, { id: `${id}-ready`, intent, ...added });
  if (action === 'fill') yield { kind: 'keys typed one by one', steps: replaced(steps, id, { action: 'type' }) };
  if (action === 'click') yield { kind: 'a step added', steps: before({ action: 'hover', target }) };
  if (action === 'extract') yield { kind: 'a step added', steps: before({ action: 'wait' }) };
  if (target) yield { kind: 'a step under another id', steps: steps.with(place, { ...step, id: `${id}-new` }) };
  if (isEntry(step) && isEntry(next))
    yield { kind: 'fields in another order', steps: steps.toSpliced(place, 2, next, step) };
}

/** An added click on another control, after the right one or before an effect. */
function withExtra(steps, { stepId }, target) {
  const place = steps.findIndex(({ id }) => id === stepId);
  const { id, intent, action, value, effect } = steps[place];
  const extra = { id: `${id}-too`, intent, action, target, ...(value && { value }) };
  return effect ? steps : steps.toSpliced(place + 1, 0, extra);
}

/** `mistaken` are meant to be wrong and `harmless` to be right. A login's steps, and those after an effect, stay. */
export function mutantsOf(given, places, inputs) {
  const steps = given.map((step) => (step.expect?.visible ? without(step, 'expect') : step));
  const first = steps.findLastIndex((step) => JSON.stringify(step).includes('{{secrets.'));
  const last = steps.findIndex(({ effect }) => effect);
  const open = steps.slice(first < 0 ? 0 : first + 2, last < 0 ? undefined : last + 1);
  const openPlaces = places.filter(({ stepId }) => open.some(({ id }) => id === stepId));
  const mistaken = [
    ...open.flatMap((step) => [...mistakesIn(steps, step, inputs)]),
    ...openPlaces.flatMap((place) =>
      place.others.flatMap(({ kind, target }, nth) => [
        { kind, steps: retargeted(steps, place, target) },
        ...(place.field || nth > 1
          ? []
          : [{ kind: 'another control as well', steps: withExtra(steps, place, target) }]),
      ]),
    ),
  ];
  const harmless = [
    ...open.flatMap((step) => [...harmlessEditsOf(steps, step)]),
    ...openPlaces.flatMap((place) =>
      place.same.map((target) => ({ kind: 'another selector', steps: retargeted(steps, place, target) })),
    ),
  ];
  const bare = (all) => all.map((step) => without(step, 'expect'));
  const isNew = (mutant, place, all) =>
    ![{ steps }, ...all.slice(0, place)].some((other) => sameData(bare(other.steps), bare(mutant.steps)));
  return { mistaken: mistaken.filter(isNew), harmless: harmless.filter(isNew) };
}
