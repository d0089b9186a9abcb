// How an element must be read to give an expected value.

import type { Candidate } from '../anchors/survey.js';
import { convert } from '../replay/values.js';
import { sameValue } from '../skill/compare.js';
import type { Column } from '../skill/field.js';
import { reformatting } from './reformatting.js';

/** Gives nothing for an element that does not hold the value. */
export type WayToRead = (element: Candidate, column: Column, expected: unknown) => Column | undefined;

export function gives({ languages }: Candidate, text: string, column: Column, expected: unknown): boolean {
  try {
    return sameValue(convert(text, column, '', languages), expected);
  } catch {
    return false;
  }
}

export const asShown: WayToRead = (element, column, expected) => {
  if (column.read?.startsWith('@') || gives(element, element.value, column, expected)) return column;
  return gives(element, element.ownText, column, expected) ? { ...column, read: 'ownText' } : undefined;
};

export const reformatted: WayToRead = (element, { pattern: _, rewrite: __, ...column }, expected) => {
  if (typeof expected !== 'string' || column.read?.startsWith('@')) return undefined;
  const reading = { ...column, pattern: undefined, rewrite: undefined };
  // The page may have gone back to the format that the output has.
  if (gives(element, element.value, reading, expected)) return reading;
  const rewritten = { ...reading, ...reformatting(element.value, expected, element.languages) };
  return gives(element, element.value, rewritten, expected) ? rewritten : undefined;
};
