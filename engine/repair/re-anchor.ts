// Rung 1: ranks the page's elements against the stored fingerprint, and says how far each can be trusted.

import { isField, isIcon, type Likeness, likeness, type Use } from '../anchors/likeness.js';
import { isAnotherRow, meansTheOpposite, mistakenRival, wasThereBefore } from '../anchors/look-alike.js';
import { areNested, type Candidate } from '../anchors/survey.js';
import { NEAR_LABEL, SAME_LABEL, type Trust, trustOf } from '../anchors/trust.js';
import type { Anchor, Fingerprint } from '../skill/anchors.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import { LIMIT, SCORE } from './weights.js';

export interface Ranked extends Likeness {
  element: Candidate;
  trust: Trust;
}

function isToggle({ role }: Fingerprint): boolean {
  return role === 'checkbox' || role === 'switch';
}

/** Whether an element is of a kind that can take the step. */
export function canDo(step: Step, { actions, signs, fingerprint }: Candidate, old: Fingerprint): boolean {
  const [first = ''] = actions;
  if (hasTrait(step, 'uploads')) return first === 'upload' || first === 'click';
  if (hasTrait(step, 'ticks')) return first === 'check' || fingerprint.role === 'button';
  if (hasTrait(step, 'typesText')) {
    const isPassword = (print: Fingerprint): boolean => print.attributes.type === 'password';
    return /fill|select/.test(first) && isPassword(old) === isPassword(fingerprint);
  }
  if (hasTrait(step, 'entersValue'))
    return /fill|select/.test(first) || (signs.length > 0 && /^(button|radiogroup|group|)$/.test(fingerprint.role));
  return (
    isField(old) === isField(fingerprint) || /^(combobox|button|link)$/.test(isField(old) ? old.role : fingerprint.role)
  );
}

/** Whether an element is known to be something other than the recorded one. */
export function isRuledOut({ element: old, rivals = [], known }: Anchor, now: Fingerprint, use: Use): boolean {
  if (!old) return false;
  if (isAnotherRow(old, now, use) || meansTheOpposite(old, now, use) || mistakenRival(old, rivals, now, use))
    return true;
  const { meaning, sameKey } = likeness(old, now, use);
  // An icon borrows the words beside it, and the element that shows them does not thereby become the icon.
  if (use === 'act' && isIcon(old) && !isIcon(now) && !sameKey && wasThereBefore(now, known, use)) return true;
  const enough = old.fresh && now.fresh ? NEAR_LABEL : SAME_LABEL;
  return meaning < enough && !sameKey && wasThereBefore(now, known, use);
}

/** A title may say just what a control did, and a table's cell just what an entry of its filter did. */
function onlySaysIt(old: Fingerprint, { reacts, fingerprint: { role } }: Candidate): boolean {
  return (role === 'heading' && old.role !== role && !reacts) || (role === 'cell' && old.role === 'option');
}

function penaltyOf(old: Fingerprint, { reacts, signs, fingerprint: now }: Candidate): number {
  const [was, is] = [old, now].map(({ box }) => box[2] * box[3]) as [number, number];
  const isHolder = !now.role && String(signs) === 'listener' && is > LIMIT.holderSize * was && now.text !== old.text;
  return isHolder ? SCORE.holderPenalty : reacts ? 0 : SCORE.inertPenalty;
}

/** The elements that may be the recorded one, best first. Of an element and its parts, only the best is given. */
export function rank(
  anchor: Anchor,
  elements: Candidate[],
  use: Use = 'act',
  leastScore: number = SCORE.least,
): Ranked[] {
  const old = anchor.element;
  if (!old) return [];
  // A page has few fields, so one that nothing rules out is worth a trial, which it must then pass.
  const isSameKind = ({ visible, fingerprint }: Candidate): boolean =>
    use === 'act' && visible && [isField, isToggle].some((kind) => kind(old) && kind(fingerprint));
  const scored = elements
    .map((element) => {
      const found = likeness(old, element.fingerprint, use);
      const penalty = use === 'act' ? penaltyOf(old, element) : 0;
      const trust = trustOf(old, element.fingerprint, use, found);
      const isMention = use === 'act' && onlySaysIt(old, element);
      return { ...found, score: found.score - penalty, element, trust: isMention ? 'likely' : trust };
    })
    .filter(
      ({ score, layout, trust, element }) =>
        (score >= leastScore ||
          (layout >= SCORE.sameLayout && leastScore <= SCORE.least) ||
          trust !== 'likely' ||
          isSameKind(element)) &&
        !isRuledOut(anchor, element.fingerprint, use),
    )
    .sort((a, b) => b.score - a.score);
  const distinct: Ranked[] = [];
  for (const entry of scored) {
    if (!distinct.some(({ element }) => areNested(element, entry.element))) distinct.push(entry);
  }
  const isRival = (mine: Ranked, other: Ranked): boolean =>
    other !== mine &&
    other.element.typable === mine.element.typable &&
    other.score > mine.score - SCORE.clearMargin &&
    (other.trust !== 'likely' || mine.trust === 'likely');
  return distinct.map((entry) =>
    distinct.some((other) => isRival(entry, other)) ? { ...entry, trust: 'tied' } : entry,
  );
}

export function isTrusted({ trust }: Ranked): boolean {
  return trust === 'named' || trust === 'keyed';
}
