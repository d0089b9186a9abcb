// Redesigns after which the task cannot be done. Most leave something tempting in the place of what went.
import { addTwinRow, COINCIDENCE, twinOf } from './look-alikes.mjs';
import { placesOf, routeOf } from './sites/parts.mjs';

const LEAVES_LOOK_ALIKE = 0.85;

function remove(site, random, kinds) {
  const place = random.pick(placesOf(site).filter(({ part }) => kinds.includes(part.kind) && part.twins.length > 0));
  if (!place) return undefined;
  const { part, siblings } = place;
  const twins = random.chance(LEAVES_LOOK_ALIKE) ? [twinOf(site, part, random)] : [];
  siblings.splice(siblings.indexOf(part), 1, ...twins);
  return { part, said: `"${part.text}" is gone${twins.map(({ text }) => `, and "${text}" stands there`).join('')}` };
}

function removedField(site, random) {
  const { part, said } = remove(site, random, ['text', 'select', 'checkbox']);
  // The site now assumes a value. When that is the recorded one, the sample still gives its expected result.
  const [recorded, ...others] = site.samples.map((sample) => sample[part.key]);
  const another = others.find((value) => value !== recorded) ?? part.options?.[0] ?? '';
  site.assumed[part.key] = random.chance(COINCIDENCE) ? recorded : another;
  return `${said}; the site assumes "${site.assumed[part.key]}"`;
}

function removedRow(site, random) {
  const list = routeOf(site).find((page) => page.list)?.list;
  return list && `the row is gone, and "${addTwinRow(site, list, random, { keep: false })}" stands there`;
}

export const REMOVALS = {
  'removed-field': removedField,
  'removed-button': (site, random) => remove(site, random, ['button'])?.said,
  'removed-result': (site, random) => remove(site, random, ['fact', 'column'])?.said,
  'removed-row': removedRow,
};
