// A date that was typed as one text, for a field that now wants it in another format or picked from a calendar.

import type { Fingerprint } from '../skill/anchors.js';
import type { Inputs } from '../skill/contract.js';
import { placeholdersIn } from '../skill/placeholders.js';
import { clearSpellingOf, readDay } from '../skill/spellings.js';

const ISO = 'YYYY-MM-DD';

/** The format that a field shows as its hint, such as dd/mm/yyyy. */
function askedFormat({ attributes, name }: Fingerprint): string | undefined {
  return /\b(?:(?:dd|mm)\W(?:dd|mm)\Wyyyy|yyyy\Wmm\Wdd)\b/i
    .exec(`${attributes.placeholder} ${name}`)?.[0]
    .toUpperCase();
}

/** Nothing, unless the value is one input that can be read as only one day. A calendar takes YYYY-MM-DD. */
export function respelled(value: string, inputs: Inputs, old: Fingerprint, now: Fingerprint): string | undefined {
  const [input] = /^\{\{[^{}]*\}\}$/.test(value) ? placeholdersIn(value) : [];
  if (input?.scope !== 'inputs') return undefined;
  const given = String(inputs[input.name]);
  const from = clearSpellingOf(given)?.format ?? askedFormat(old);
  if (!from || !readDay(given, from)) return undefined;
  const to = now.attributes.type === 'date' ? ISO : (askedFormat(now) ?? ISO);
  const filters = from === to ? [] : [from !== ISO && `from:${from}`, to !== ISO && `date:${to}`].filter(Boolean);
  const written = `{{${[`inputs.${input.name}`, ...filters].join('|')}}}`;
  return written === value ? undefined : written;
}
