// Finds how a text in a new format gives the old output. It changes signs and spellings, and never a word or a figure.

import type { Column } from '../skill/field.js';
import { readNumber } from '../skill/numbers.js';
import { escapeRegExp } from '../skill/placeholders.js';
import { spellingsOf } from '../skill/spellings.js';

type Reformat = Pick<Column, 'pattern' | 'rewrite'>;

const WORD = /([\p{L}\p{N}]+)/u;
/** These change what a figure means. */
const TELLING_SIGN = /[\p{Sc}%<>≤≥~^+]/u;
const MOST_MOVED_WORDS = 4;
const literal = (text: string): string => text.replaceAll('$', '$$$$');

function asDate(shown: string, wanted: string): Reformat | undefined {
  const olds = spellingsOf(wanted);
  const pairs = spellingsOf(shown).flatMap((now) =>
    olds.filter(({ day }) => day === now.day).map((old) => ({ old, now })),
  );
  const [first] = pairs;
  const isDayFirst = (format: string): boolean => format.indexOf('D') < format.indexOf('M');
  const swaps = ({ old, now }: (typeof pairs)[number]): boolean => isDayFirst(old.format) !== isDayFirst(now.format);
  // On 3 March, nothing shows whether day and month have changed places.
  if (!first || pairs.some((pair) => swaps(pair) !== swaps(first))) return undefined;
  return { rewrite: { date: first.old.format, from: first.now.format } };
}

function asNumber(shown: string, wanted: string, languages: string[]): Reformat | undefined {
  const [, before = '', digits = '', after = ''] =
    /^(\p{Sc}? ?)(\d(?:[\d.,' ]*\d)?)( ?[\p{Sc}%]?)$/u.exec(wanted) ?? [];
  const [, lead = '', , tail = ''] = /^(\p{Sc}? ?)(\d(?:[\d.,'\s]*\d)?)(\s?[\p{Sc}%]?)$/u.exec(shown) ?? [];
  const [unit, unitNow] = [(before + after).trim(), (lead + tail).trim()];
  const reading = readNumber(shown, { languages });
  // A currency that the old page left out may be shown. One that it showed must stay.
  if (!digits || !('value' in reading) || (unit !== unitNow && (unit || unitNow === '%'))) return undefined;
  if (shown.replace(/[\d.,'\s]/g, '') !== unitNow) return undefined;
  const [, whole = '', point = '', decimals = ''] =
    (Number(digits.replace(/\D/g, '')) === reading.value ? /^(.*)$/ : /^(.*)([.,])(\d+)$/).exec(digits) ?? [];
  // A figure below 1,000 does not show how the old page grouped the larger ones.
  const group = /\D/.exec(whole)?.[0] ?? (whole.length > 3 ? '' : undefined);
  if (group === undefined) return undefined;
  const number = `${before}1${group}234${point}${decimals && '5'.padEnd(decimals.length, '0')}${after}`;
  return { pattern: `^${escapeRegExp(lead)}(-?\\d[\\d.,'\\s]*)${escapeRegExp(tail)}$`, rewrite: { number } };
}

/** What two runs of signs do not share at either end. */
function middles(a: string, b: string): [string, string] {
  if (a && a[0] === b[0]) return middles(a.slice(1), b.slice(1));
  return a && a.at(-1) === b.at(-1) ? middles(a.slice(0, -1), b.slice(0, -1)) : [a, b];
}

/** The same words with other signs between them, as "name: 2.0" for "name@2.0". */
function withOtherSigns(now: string[], old: string[]): Reformat | undefined {
  let [pattern, text, groups] = ['^', '', 0];
  for (const [place, part] of now.entries()) {
    const [is, was] = middles(part, old[place] ?? '');
    if (is === was) continue;
    const isEnd = place === 0 || place === now.length - 1;
    const partsFigures = /\d$/.test(now[place - 1] ?? '') && /^\d/.test(now[place + 1] ?? '');
    if (place % 2 || TELLING_SIGN.test(is + was)) return undefined;
    if (isEnd ? !/^["'“”«»#:\s]*$/.test(is + was) : is === '' || (partsFigures && /^[.,]$/.test(is))) return undefined;
    if (place > 0) [pattern, text] = [`${pattern}(.+?)`, `${text}$${++groups}`];
    [pattern, text] = [pattern + escapeRegExp(is), text + literal(was)];
    if (place === now.length - 1) return { pattern: `${pattern}$`, rewrite: { text } };
  }
  return { pattern: `${pattern}(.+)$`, rewrite: { text: `${text}$${groups + 1}` } };
}

/** A few words in another order, as "Ng, Ann" for "Ann Ng". A value with more words will not match, and stops the run. */
function inOtherOrder(now: string[], old: string[]): Reformat | undefined {
  const words = now.filter((_, place) => place % 2);
  const isPlain = words.length <= MOST_MOVED_WORDS && new Set(words).size === words.length && !/\d/.test(String(words));
  if (!isPlain || String(words.toSorted()) !== String(old.filter((_, place) => place % 2).sort())) return undefined;
  const pattern = now.map((part, place) => (place % 2 ? '([^\\s,]+)' : escapeRegExp(part))).join('');
  const text = old.map((part, place) => (place % 2 ? `$${words.indexOf(part) + 1}` : literal(part))).join('');
  return { pattern: `^${pattern}$`, rewrite: { text } };
}

/** The caller tries it on the text, since it is only the likeliest way. */
export function reformatting(shown: string, wanted: string, languages: string[] = []): Reformat | undefined {
  if (spellingsOf(wanted).length > 0) return asDate(shown, wanted);
  if (!/\p{L}/u.test(wanted) && /^\D*\d[\d.,' ]*\D*$/.test(wanted)) return asNumber(shown, wanted, languages);
  const [now, old] = [shown.split(WORD), wanted.split(WORD)];
  if (now.length !== old.length || now.length === 1) return undefined;
  return withOtherSigns(now, old) ?? inOtherOrder(now, old);
}
