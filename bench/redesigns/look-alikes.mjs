// Makes controls, rows and values that resemble the ones a task needs, and mean something else.
import { deadEnd, part, screenOf, words } from './sites/parts.mjs';

/** How often a look-alike value equals the right one for the recorded inputs, so that a sample cannot expose it. */
export const COINCIDENCE = 0.6;

const otherNumber = (text) => text.replace(/\d+/, (digits) => String(Number(digits) + 7));

function deceiver(site, random) {
  const coincides = random.chance(COINCIDENCE);
  const recorded = Object.entries(site.samples[0]).filter(([key]) =>
    site.samples.some((each) => each[key] !== site.samples[0][key]),
  );
  return (text, values) =>
    coincides && recorded.every(([key, value]) => values[key] === value) ? text : otherNumber(text);
}

/** Where a look-alike button leads: a page of its own, which shows figures like the real one's if that is the last. */
function destinationOf(site, real, wording, deceive) {
  const { facts, buttons } = screenOf(site, real.to);
  const shown = buttons.length > 0 ? [] : facts;
  const page = deadEnd(words(wording).text.toLowerCase().replace(/\W+/g, '-'), wording, {
    writes: words(wording).writes,
    facts: shown.map((each) =>
      each.result ? { ...each, value: (values) => deceive(each.value(values), values) } : { ...each },
    ),
  });
  site.screens.push(page);
  return page.name;
}

/** A look-alike of a field, button, fact or column. Sometimes it inherits the real one's id. */
export function twinOf(site, real, random) {
  const wording = random.pick(real.twins);
  const deceive = deceiver(site, random);
  const { kind, options, widget, place } = real;
  const key = words(wording).text.toLowerCase().replace(/\W+/g, '-').replace(/-$/, '');
  const twin = part(key, wording, { kind, options, widget, place, stray: true });
  if (kind === 'button') twin.to = destinationOf(site, real, wording, deceive);
  if (kind === 'fact') twin.value = (values) => deceive(real.value(values), values);
  if (kind === 'column') twin.value = (values, row) => deceive(row[real.key], values);
  if (random.chance(0.35)) [twin.id, real.id] = [real.id, `${real.id}-v2`];
  return twin;
}

/** Puts a row with a similar name where the wanted row is, and keeps or drops the wanted one. */
export function addTwinRow(site, list, random, { keep }) {
  const rename = random.pick(list.twins);
  const deceive = deceiver(site, random);
  const result = list.columns.find((each) => each.result)?.key;
  const { rows } = list;
  const fixed = site.samples.every((each) => each[list.carries] === site.samples[0][list.carries]);
  list.rows = (values) =>
    rows(values).flatMap((row) => {
      if (row.name !== (fixed ? site.samples[0] : values)[list.carries]) return [row];
      const twin = { ...row, name: rename(row.name), ...(result && { [result]: deceive(row[result], values) }) };
      return keep ? [twin, row] : [twin];
    });
  return rename(site.samples[0][list.carries]);
}
