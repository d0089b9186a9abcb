// How far an element's own signs show it to be the recorded one. Anything less must be borne out by what it does.

import { wordsOf } from '../browser/page/text.js';
import type { Fingerprint } from '../skill/anchors.js';
import { contextLikeness, isField, type Likeness, labelsShown, likeness, type Use } from './likeness.js';
import { coverage, textLikeness } from './words.js';

/**
 * named: called the same, in the same place. keyed: it keeps an id or a field name, or is called nearly the same.
 * likely: only the weak signals point to it. tied: another element has as good a claim.
 */
export type Trust = 'named' | 'keyed' | 'likely' | 'tied';

export const SAME_LABEL = 0.9;
export const NEAR_LABEL = 0.7;
const SAME_HEADING = 0.5;

/** Every word of each name has its counterpart in the other: "Complete purchase" for "Place order", not "Save order". */
export function saysTheSame(old: Fingerprint, now: Fingerprint, use: Use): boolean {
  const [[before = ''], [after = '']] = [labelsShown(old, use), labelsShown(now, use)];
  const [a, b] = [wordsOf(before), wordsOf(after)];
  return Math.min(coverage(a, b), coverage(b, a)) >= NEAR_LABEL;
}

function isInSamePlace(old: Fingerprint, now: Fingerprint): boolean {
  const sameColumn = !old.column || !now.column || textLikeness(old.column, now.column) >= NEAR_LABEL;
  // A page with a new title is still one place. A section with a new heading may be another.
  const isUnsectioned = now.context.length === 0 || (!!old.topLevel && !!now.topLevel);
  return sameColumn && (isUnsectioned || (contextLikeness(old, now) ?? 1) >= SAME_HEADING);
}

/** A field that has taken its section's heading into its name: "Address" under "Billing" is now "Billing address". */
function namesItsPlace(old: Fingerprint, now: Fingerprint): boolean {
  const [before, after] = [old, now].map((print) => wordsOf(labelsShown(print)[0] ?? '')) as [string[], string[]];
  const added = after.filter((word) => !before.includes(word));
  const place = wordsOf(old.topLevel ? '' : old.context.slice(0, 2).join(' '));
  return isField(old) && before.length > 0 && coverage(before, after) === 1 && coverage(added, place) === 1;
}

export function trustOf(
  old: Fingerprint,
  now: Fingerprint,
  use: Use,
  found: Likeness = likeness(old, now, use),
): Trust {
  const { meaning, sameKey } = found;
  const inPlace = isInSamePlace(old, now);
  if (meaning >= SAME_LABEL && (inPlace || sameKey)) return 'named';
  // A look-alike may inherit an id with its place. A field's name, a link and a test id say what the thing is for.
  const isOnlyTheId = use === 'act' && !likeness({ ...old, attributes: { ...old.attributes, id: '' } }, now).sameKey;
  const isNearlyNamed = (inPlace && saysTheSame(old, now, use)) || (use === 'act' && namesItsPlace(old, now));
  return (sameKey && !isOnlyTheId) || isNearlyNamed ? 'keyed' : 'likely';
}
