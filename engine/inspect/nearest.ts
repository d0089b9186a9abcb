// The elements that come closest to a target that failed, each with the reason that it was not taken.

import type { Frame } from 'playwright';
import { textLikeness } from '../anchors/words.js';
import { frameOf } from '../browser/locate.js';
import { withFound } from '../browser/locators.js';
import type { Surveyed } from '../browser/page/survey.js';
import { fold } from '../browser/page/text.js';
import { idOfHandle, liveFrames, tryAsk } from '../browser/page-calls.js';
import type { Session } from '../replay/session.js';
import { describeTarget } from '../skill/describe-target.js';
import { locatorTexts, parseLocator } from '../skill/locator.js';
import type { Target } from '../skill/target.js';

export interface NearMatch {
  /** Such as: button "Save draft". */
  element: string;
  /** The heading, dialog or row that it is in, which tells twins apart. */
  place?: string;
  reasons: string[];
}

interface Wanted {
  role?: string;
  /** What the element should be called. */
  words: string[];
  selector?: string;
}

interface Candidate {
  frame: Frame;
  element: Surveyed;
  score: number;
  /** How many elements of its frame the target names, if it is one of them. */
  among?: number;
  fitsSelector: boolean;
}

const MOST_MATCHES = 5;
/** About one word in three in common. */
const LEAST_SCORE = 0.25;
/** Alone enough to be listed, because a button that was renamed outright shares no word with its old name. */
const SAME_ROLE_SCORE = 0.25;
const LONGEST_TEXT = 80;

function wantedBy(target: Target): Wanted {
  const { role, name, label, placeholder, text, testId, beside, column, hasText, css, xpath, locator } = target;
  const calls = locator ? parseLocator(locator) : [];
  const firstOf = (call: string): string | undefined =>
    calls.findLast((one) => one.name === call)?.values[0]?.toString();
  const words = [
    name,
    label,
    placeholder,
    text,
    testId,
    beside,
    column,
    hasText,
    ...(locator ? locatorTexts(locator) : []),
  ];
  return {
    role: role ?? firstOf('getByRole'),
    words: words.filter((word): word is string => Boolean(word)),
    selector: css ? `css=${css}` : xpath ? `xpath=${xpath}` : firstOf('locator'),
  };
}

function namesOf({ fingerprint: { name, label, text, attributes } }: Surveyed): string[] {
  const testIds = Object.entries(attributes).flatMap(([key, value]) => (/^data-(test|qa|cy)/.test(key) ? value : []));
  return [name, text, label, attributes.placeholder ?? '', ...testIds].filter(Boolean);
}

function scoreOf(element: Surveyed, { role, words, selector }: Wanted): number {
  const { fingerprint } = element;
  const markup = [fingerprint.attributes.id ?? '', fingerprint.attributes.name ?? '', ...fingerprint.classes];
  const pairs =
    words.length > 0
      ? words.flatMap((word) => namesOf(element).map((name) => [word, name] as const))
      : [...markup, ...namesOf(element)].map((name) => [selector?.split(/[\s>/=]+/).at(-1) ?? '', name] as const);
  const alike = Math.max(0, ...pairs.map(([wanted, found]) => textLikeness(wanted, found)));
  return alike + (role === fingerprint.role ? SAME_ROLE_SCORE : 0);
}

/** Hidden elements too, which a target never names. */
async function idsBySelector(frame: Frame, selector: string | undefined): Promise<number[]> {
  const handles = selector ? await frame.locator(selector).elementHandles() : [];
  return Promise.all(handles.slice(0, MOST_MATCHES).map(idOfHandle));
}

async function candidatesIn(frame: Frame, target: Target, wanted: Wanted): Promise<Candidate[]> {
  const { frame: _, nth: __, ...own } = target;
  // A bad selector is what may have gone wrong, and must not hide the other matches.
  const matches =
    (await withFound(frame, own)
      .then((found) => tryAsk(frame, 'find', found))
      .catch(() => undefined)) ?? [];
  const selected = await idsBySelector(frame, wanted.selector).catch((): number[] => []);
  const found = await Promise.all([
    tryAsk(frame, 'survey', 'controls'),
    tryAsk(frame, 'survey', 'texts'),
    ...[...matches.slice(0, MOST_MATCHES), ...selected].map((id) => tryAsk(frame, 'describe', id)),
  ]);
  const byId = new Map(found.flat().flatMap((element) => (element ? [[element.id, element] as const] : [])));
  return [...byId.values()].map((element) => {
    const among = matches.includes(element.id) ? matches.length : undefined;
    const fitsSelector = selected.includes(element.id);
    return { frame, element, among, fitsSelector, score: among ? 3 : scoreOf(element, wanted) + Number(fitsSelector) };
  });
}

/** A button, the span inside it and the box around it all have the same words. The best one speaks for all. */
function best(candidates: Candidate[]): Candidate[] {
  const rank = ({ score, element }: Candidate): number => score + (element.signs.length > 0 ? 0.01 : 0);
  const kept: Candidate[] = [];
  for (const one of candidates.filter(({ score }) => score >= LEAST_SCORE).sort((a, b) => rank(b) - rank(a))) {
    const isNested = ({ frame, element }: Candidate): boolean =>
      frame === one.frame && (element.ancestors.includes(one.element.id) || one.element.ancestors.includes(element.id));
    if (!kept.some(isNested) && kept.push(one) === MOST_MATCHES) break;
  }
  return kept;
}

function differences({ element, fitsSelector }: Candidate, target: Target, wanted: Wanted): string[] {
  const { role } = element.fingerprint;
  const names = (target.name ? [element.fingerprint.name || element.fingerprint.text] : namesOf(element)).map(fold);
  const [word] = wanted.words;
  const found = [
    wanted.role && wanted.role !== role && `another role: ${role || 'none'}, not ${wanted.role}`,
    word && !names.includes(fold(word)) && `another name, not "${word}"`,
    wanted.selector && !fitsSelector && 'the selector does not match it',
  ].filter((reason): reason is string => Boolean(reason));
  if (found.length > 0 || !element.visible) return found;
  return [target.within ? `not in ${describeTarget(target.within)}` : 'the rest of the target does not fit it'];
}

async function reasonsFor(one: Candidate, target: Target, wanted: Wanted, home: Frame | undefined): Promise<string[]> {
  const { frame, element, among } = one;
  const reasons = among ? [] : differences(one, target, wanted);
  if (!element.visible) reasons.unshift('hidden');
  if (element.disabled) reasons.push('disabled');
  if (among && target.nth !== undefined) reasons.push(`one of ${among}, and the target asks for nth: ${target.nth}`);
  else if (among && among > 1) reasons.push(`one of ${among} that match`);
  if (frame !== home) reasons.push(frame.parentFrame() ? `in a frame (${frame.url()})` : "outside the target's frame");
  const coverId = element.visible ? await tryAsk(frame, 'cover', element.id) : undefined;
  const cover = coverId ? (await tryAsk(frame, 'describe', coverId))?.fingerprint : undefined;
  if (cover) reasons.push(`covered by "${cover.name || cover.text || cover.tag}"`);
  return reasons.length > 0 ? reasons : ['it matches now, so it may have come too late'];
}

/** `target` has its placeholders filled. What comes back is masked, and holds nothing that a terminal would obey. */
export async function nearestMatches(
  { page }: Session,
  target: Target,
  mask: (text: string) => string,
): Promise<NearMatch[]> {
  // Masked before it is cut, because half a secret would not be recognised.
  const shown = (text: string, length = LONGEST_TEXT): string =>
    mask(text)
      .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
      .trim()
      .slice(0, length);
  const wanted = wantedBy(target);
  const home = await frameOf(page, target).catch(() => undefined);
  const all = await Promise.all(liveFrames(page.mainFrame()).map((frame) => candidatesIn(frame, target, wanted)));
  return Promise.all(
    best(all.flat()).map(async (one) => {
      const { role, tag, row, context, attributes } = one.element.fingerprint;
      const [name] = namesOf(one.element);
      const id = wanted.selector && attributes.id ? ` #${attributes.id}` : '';
      const reasons = await reasonsFor(one, target, wanted, home);
      return {
        element: `${shown(`${role || tag}${id}`)}${name ? ` "${shown(name)}"` : ''}`,
        place: shown(row || (context[0] ?? '')) || undefined,
        reasons: reasons.map((reason) => shown(reason, 2 * LONGEST_TEXT)),
      };
    }),
  );
}
