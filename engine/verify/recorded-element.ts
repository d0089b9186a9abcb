// Finds the element that a recorder meant, from the several selectors that it wrote for it.

import { isEndOfList } from '../anchors/recognise.js';
import { type Candidate, candidateById, findCandidates, targetOfCandidate } from '../anchors/survey.js';
import type { Purpose } from '../browser/page/naming.js';
import { fold } from '../browser/page/text.js';
import { tryAsk } from '../browser/page-calls.js';
import { until } from '../browser/settle.js';
import type { Session } from '../replay/session.js';
import { millisecondsOf } from '../skill/duration.js';
import { locatorTexts } from '../skill/locator.js';
import { fillAll } from '../skill/placeholders.js';
import type { Step } from '../skill/playbook.js';
import type { Target } from '../skill/target.js';

export interface FindOptions {
  /** A part of a control stands for the whole. */
  control?: boolean;
  wait?: boolean;
  /** The targets are a recorder's, whose rule is to take the first of several matches. */
  recorded?: boolean;
  /** The step's own time limit. */
  timeout?: string;
}

/** A selector by position matches whatever is in that place, so the recorded words, if any, must bear it out. */
function saysAnyOf({ fingerprint: { name, text, label } }: Candidate, words: string[], session: Session): boolean {
  const says = [name, text, label].map((one) => fold(fillAll(one, session))).filter(Boolean);
  return words.length === 0 || words.some((word) => says.some((one) => one.includes(word) || word.includes(one)));
}

/** A recorder names a link that has no name of its own by the cell around it. Its CSS says which was clicked. */
async function innerControl(session: Session, outer: Candidate, targets: Target[]): Promise<Candidate> {
  const byMarkup = outer.signs.length === 0 && targets.find(({ css }) => css);
  const [inner, other] = byMarkup ? await findCandidates(session, byMarkup, true).catch(() => []) : [];
  return inner && !other && inner.frame === outer.frame && inner.ancestors.includes(outer.id) ? inner : outer;
}

/** The element of the first target that names just one. */
export async function findElement(
  session: Session,
  written: Target[],
  { control = false, wait = true, recorded = false, timeout }: FindOptions = {},
): Promise<Candidate | undefined> {
  // A Playwright script means what Playwright finds, and nothing else.
  const located = written.findLast(({ locator }) => locator);
  const targets = fillAll(located ? [located] : written, session);
  const words = recorded && control ? targets.flatMap(({ name, text }) => name ?? text ?? []) : [];
  let several: Candidate | undefined;
  let other: Candidate | undefined;
  const probe = async (): Promise<Candidate | undefined> => {
    [several, other] = [undefined, undefined];
    for (const target of targets) {
      const [first, second] = await findCandidates(session, target, control).catch(() => []);
      if (first && !saysAnyOf(first, words.map(fold), session)) other ??= second ? undefined : first;
      else if (first && !second) return recorded && control ? innerControl(session, first, targets) : first;
      else several ??= first;
    }
    return undefined;
  };
  const own = timeout === undefined ? undefined : millisecondsOf(timeout);
  const patience = { timeoutMs: own ?? session.timeouts.stepMs, quietMs: own ?? session.timeouts.quietMs };
  const found =
    (await (wait ? until(session, probe, patience) : probe())) ?? (recorded && !located ? several : undefined);
  if (!found && other) {
    const now = other.fingerprint.name || other.fingerprint.text;
    const warning = `A click that was recorded on "${words[0]}" now lands on "${now}". Check that this is what you meant.`;
    session.warnings.add(session.mask(warning));
  }
  return found ?? other;
}

/** A click goes to the middle of its control. This gives the part that was clicked, if the point in it matters. */
export async function aimedPart(
  session: Session,
  control: Candidate,
  { action }: Step,
): Promise<Candidate | undefined> {
  const { frame, id, part = id } = control;
  if (!(await tryAsk(frame, 'pointMatters', part, action))) return undefined;
  return part === id ? control : candidateById(session, frame, part);
}

export async function checkboxOf(session: Session, { frame, id }: Candidate): Promise<Candidate | undefined> {
  const box = await tryAsk(frame, 'checkboxOf', id);
  return box === undefined ? undefined : candidateById(session, frame, box);
}

/** The element in Belay's words, unless those would depend on data that the script's own locator does not. */
export async function lastingTarget(
  session: Session,
  element: Candidate,
  purpose: Purpose,
  ways: Target[],
): Promise<Target | undefined> {
  const recorded = ways.findLast(({ locator }) => locator);
  const named = await targetOfCandidate(session, element, purpose);
  if (!named || !recorded?.locator) return named ?? recorded;
  const words = [named.name, named.text, named.label, named.hasText, named.within?.hasText].join(' ');
  const figures = words.replace(/\{\{[^}]*\}\}/g, '').match(/\d+/g) ?? [];
  const isPicked = words.includes('{{');
  // "Inbox" in the script is "Inbox 3" on the page today.
  const hasNewFigures =
    locatorTexts(recorded.locator).length > 0 && figures.some((figure) => !recorded.locator?.includes(figure));
  const losesInput = recorded.locator.includes('{{') && !JSON.stringify(named).includes('{{');
  return losesInput ||
    (hasNewFigures && (!isPicked || recorded.locator.includes('{{'))) ||
    (isEndOfList(recorded) && !isPicked && words.trim() !== '')
    ? recorded
    : named;
}
