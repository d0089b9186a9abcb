// The first sample of an imported skill, from what two replays saw.
import { textOf } from '../skill/compare.js';
import type { Check, Inputs, Output, Sample } from '../skill/contract.js';
import { credentialIn } from '../skill/credentials.js';
import { escapeRegExp } from '../skill/placeholders.js';
import { tidyText } from './naming.js';

const fold = (value: unknown): string => tidyText(textOf(value)).toLowerCase();
/** A contract is for people to read. */
const MOST_EXPECTED_ROWS = 50;

function textsIn(value: unknown): string[] {
  return value !== null && typeof value === 'object' ? Object.values(value).flatMap(textsIn) : [String(value)];
}

/** A regular expression for what two texts have in common: their shared words, with any number for each number. */
export function shapeOf(first: string, second: string): string {
  const [ours = [], theirs = []] = [first, second].map((text) => tidyText(text).split(' '));
  if (ours.length !== theirs.length) return '\\S';
  const pattern = (word = ''): string =>
    word
      .split(/\d(?:[\d.,]*\d)?/)
      .map(escapeRegExp)
      .join('\\d[\\d.,]*');
  // Letters among digits may be part of a random id, even where two replays agree on their places.
  const words = ours.map((word, index) =>
    pattern(word) === pattern(theirs[index]) && !/\d\p{L}+\d|\p{L}\d+\p{L}/u.test(word) ? pattern(word) : '\\S+',
  );
  return `^${words.join('\\s+')}$`;
}

export function firstSample(inputs: Inputs, first: Output, second: Output): { sample: Sample; warnings: string[] } {
  const sample: Sample = { name: 'recorded', inputs, expect: {}, checks: [] };
  const warnings: string[] = [];
  for (const [field, value] of Object.entries(second)) {
    if (textsIn(value).some((text) => credentialIn(text) || text.includes('{{'))) {
      warnings.push(`The output "${field}" may hold a credential, so the sample expects no value for it.`);
    } else if (Array.isArray(value) && (value.length > MOST_EXPECTED_ROWS || fold(value) !== fold(first[field]))) {
      const why = value.length > MOST_EXPECTED_ROWS ? `has ${value.length} rows` : 'differed between two replays';
      sample.checks.push({ check: 'output', field });
      warnings.push(`The output "${field}" ${why}, so the sample expects only that there are rows.`);
    } else if (fold(value) === fold(first[field])) sample.expect[field] = value;
    else {
      sample.checks.push({ check: 'output', field, matches: shapeOf(String(first[field] ?? ''), String(value)) });
      warnings.push(`The output "${field}" differed between two replays, so the sample expects only its shape.`);
    }
  }
  return { sample, warnings };
}

/** The replay may have run to its end and done something other than the person did. */
export function resultWarnings(recorded: string | undefined, output: Output): string[] {
  const values = Object.values(output).map((value) => fold(textsIn(value).join('')).replaceAll(' ', ''));
  if (!recorded || values.length === 0 || recorded.includes('{{') || credentialIn(recorded)) return [];
  // The recorded text of a table has its headers in it, which rows have not.
  const isTable = (value: unknown): boolean => Array.isArray(value) && typeof value[0] === 'object';
  if (Object.values(output).some(isTable)) return [];
  if (values.some((value) => value.includes(fold(recorded).replaceAll(' ', '')))) return [];
  return [
    `The recording ended on "${recorded}", and the replay did not. Check that the sample expects the right result.`,
  ];
}

/** For each input that the page showed just before the effect, a check that it still does. */
export function shownInputChecks(inputs: Inputs, pageText: string): Check[] {
  const words = ` ${fold(pageText).replace(/[^\p{L}\p{N}]+/gu, ' ')} `;
  const shows = (value: string): boolean =>
    value !== '' &&
    fold(pageText).includes(value) &&
    words.includes(` ${value.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `);
  return Object.entries(inputs)
    .filter(([, value]) => shows(fold(value)))
    .map(([name]) => ({ check: 'page', contains: `{{inputs.${name}}}`, when: 'before-effect' }));
}
