// Tells a renamed command from another that has taken its place. Both are needed for the result, and both may show it.

import { FILLER_WORDS } from '../anchors/lexicon.js';
import { coverage } from '../anchors/words.js';
import { wordsOf } from '../browser/page/text.js';
import { agrees, riskOfQuestion } from '../guards/gate.js';
import type { Anchor, Fingerprint } from '../skill/anchors.js';
import type { Output } from '../skill/contract.js';
import { judgeRequests } from './observed-result.js';

const CHOICE_ROLES = /^(checkbox|radio|switch|option|menuitemcheckbox|menuitemradio)$/;

export function isChoice({ role }: Fingerprint): boolean {
  return CHOICE_ROLES.test(role);
}

/** "Yes" and "OK" mean whatever the question does. */
export function isAssent({ name, fresh }: Fingerprint): boolean {
  return !!fresh && wordsOf(name).length === 1 && agrees(name);
}

function saidBy({ name, text }: Fingerprint): string {
  return name || text;
}

/**
 * The words that a command has traded for others, if that suggests another command. A rename adds words, drops them or
 * replaces them all, while "Export PDF" beside "Export CSV" is how a page names two different things.
 */
function tradedWords(old: Fingerprint, now: Fingerprint): string[] {
  const [before = [], after = []] = [old, now].map((print) =>
    wordsOf(saidBy(print)).filter((word) => !FILLER_WORDS.has(word)),
  );
  const missing = (words: string[], others: string[]): string[] => words.filter((word) => !coverage([word], others));
  const [lost, gained] = [missing(before, after), missing(after, before)];
  const isTelling = lost.length < before.length || isChoice(old) || !!riskOfQuestion(saidBy(old));
  return isTelling && gained.length > 0 ? lost : [];
}

/** A traded command must make the old request, or the page must still speak of the lost words, or give a figure. */
export function maySubstitute(old: Anchor, now: Anchor, output: Output): boolean {
  if (!old.element || !now.element) return false;
  const lost = tradedWords(old.element, now.element);
  if (lost.length === 0) return false;
  if (judgeRequests(old.achieved?.requests ?? [], now.achieved?.requests ?? []) === 'same') return false;
  const result = JSON.stringify(Object.values(output));
  const isComputed = /\d/.test(result) && !riskOfQuestion(saidBy(old.element));
  return !isComputed && coverage(lost, [...wordsOf(result), ...(now.achieved?.appeared ?? [])]) === 0;
}
