// Catches the silent failure: a target that still matches, but matches another control than the one recorded.

import { StepFailure } from '../browser/step-failure.js';
import type { Fingerprint } from '../skill/anchors.js';
import { locatorTexts } from '../skill/locator.js';
import { withPlaceholders } from '../skill/placeholders.js';
import type { Target } from '../skill/target.js';
import { likeness, type Use } from './likeness.js';
import { describeElement, meansTheOpposite, mistakenRival } from './look-alike.js';
import type { Scene } from './survey.js';

const TWIN_MEANING = 0.9;

/** A target by markup or position goes on matching when the things in those places change. */
function isWeak({ css, xpath, locator, nth, within }: Target): boolean {
  return (css ?? xpath ?? locator ?? nth) !== undefined || (!!within && isWeak(within));
}

function isPickedByText({ hasText, within }: Target): boolean {
  return hasText !== undefined || (!!within && isPickedByText(within));
}

/** A script that takes the first or last of a list, and names no words, means whichever item is there. */
export function isEndOfList({ locator }: Target): boolean {
  return !!locator && /\.(first|last)\(\)/.test(locator) && locatorTexts(locator).every((text) => !/\p{L}/u.test(text));
}

/** Whether a match is worth the cost of a fingerprint on an ordinary run. */
export function isInDoubt(target: Target, old: Fingerprint, rivals: Fingerprint[]): boolean {
  return isWeak(target) || rivals.some((rival) => likeness(old, rival).meaning >= TWIN_MEANING);
}

export interface Recognition {
  target: Target;
  old: Fingerprint;
  rivals: Fingerprint[];
  use: Use;
}

export function recognise(
  { inputs, lastTyped }: Scene,
  found: Fingerprint,
  { target, old, rivals, use }: Recognition,
): void {
  // The rows of a list hold other data on every run, so the data cannot say which row is meant.
  const isData = old.ordinal >= 0 && (use === 'read' || isPickedByText(target) || isEndOfList(target));
  const steady = (print: Fingerprint): Fingerprint =>
    isData ? { ...print, row: '', neighbours: '', label: '', context: [], text: '', name: '', attributes: {} } : print;
  const [before, now] = [steady(old), steady(withPlaceholders(found, inputs, lastTyped))];
  const others = rivals.filter((rival) => !isData || rival.column !== old.column).map(steady);
  if (meansTheOpposite(before, now, use) || mistakenRival(before, others, now, use)) {
    const [is, was] = [describeElement(found, use), describeElement(old, use)];
    throw new StepFailure('wrong-target', `The target now matches ${is}, which is not the recorded ${was}.`);
  }
}
