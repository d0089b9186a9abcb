// Lists every element that a broken step might mean, with its fingerprint.
import type { Fingerprint } from '../../skill/anchors.js';
import { allElements, ancestorsOf, childrenOf, hasOwnText, isRendered, styleOf, textOf } from './dom.js';
import { layerOf } from './facts.js';
import { fingerprint } from './fingerprint.js';
import { isPicture } from './icons.js';
import { elementOf, idOf } from './ids.js';
import { withoutFarRows } from './long-lists.js';
import { languagesOf, ownTextOf, readValue } from './read.js';
import { actionsOf, controlAround, isChecked, isDisabled, isShown, isTypable, isWidget, signsOf } from './semantics.js';
import { isItem, isTable } from './surroundings.js';

export interface Surveyed {
  id: number;
  /** Ids of its ancestors, innermost first. */
  ancestors: number[];
  fingerprint: Fingerprint;
  signs: string[];
  /** It, or something close around it, shows a sign of being interactive. */
  reacts: boolean;
  actions: string[];
  visible: boolean;
  /** For a hidden element, the id of the nearest ancestor that is visible. */
  holder?: number;
  disabled: boolean;
  checked: boolean;
  /** It came into sight after the last call of `markSeen`. */
  fresh: boolean;
  /** It says that it opens something which is now closed. */
  opens: boolean;
  /** Ids of the elements that it says it opens. */
  controls: number[];
  /** The id of the dialog or fixed layer that it is in. */
  layer?: number;
  /** It is, or is inside, something that is typed into. */
  typable: boolean;
  value: string;
  ownText: string;
  /** The language of its text, if the page gives one. */
  languages: string[];
}

/** Ranking is linear in this, and real pages keep what matters near the top. */
const MOST_ELEMENTS = 4000;
const LONGEST_VALUE = 2000;

interface Seen {
  elements: WeakSet<Element>;
  looks: Set<string>;
}

let seen: Seen | undefined;
let seenBefore: Seen | undefined;

/** A page that redraws itself makes new elements that are, to a person, the old ones. */
function looksOf(element: Element): string {
  const text = element.childElementCount > 3 ? '' : element.textContent?.slice(0, 60);
  return [element.localName, element.id, element.classList[0], element.parentElement?.classList[0], text].join();
}

export function markSeen(): void {
  const shown = allElements().filter(isShown);
  seenBefore = seen;
  seen = { elements: new WeakSet(shown), looks: new Set(shown.filter(hasOwnText).map(looksOf)) };
}

/** The step for which the page was marked did not happen. */
export function unmarkSeen(): void {
  seen = seenBefore;
}

export function isFresh(element: Element): boolean {
  return !seen?.elements.has(element) && !seen?.looks.has(looksOf(element));
}

function isControl(element: Element): boolean {
  if (isWidget(element)) return !element.closest('select > *');
  if (!isRendered(element) || controlAround(element) !== element) return false;
  return (signsOf(element).length > 0 || hasOwnText(element) || isPicture(element)) && textOf(element).length < 200;
}

function isReadable(element: Element): boolean {
  if (!isShown(element) || element === document.body || element === document.documentElement) return false;
  if (hasOwnText(element) || isTypable(element) || isItem(element) || isTable(element)) return true;
  return childrenOf(element).length > 0 && textOf(element) !== '' && textOf(element).length < 200;
}

function controlledBy(element: Element): number[] {
  const ids = ['aria-controls', 'aria-owns', 'popovertarget'].flatMap(
    (name) => element.getAttribute(name)?.split(' ') ?? [],
  );
  const opened = ids.map((id) => document.getElementById(id)).filter((node) => node !== null);
  return [...opened, ...(element.matches('summary') ? ancestorsOf(element).slice(0, 1) : [])].map(idOf);
}

export function surveyed(element: Element): Surveyed {
  const layer = layerOf(element);
  const holder = isShown(element) ? undefined : ancestorsOf(element).find(isShown);
  const isSecret = element.matches('input[type="password"]');
  return {
    id: idOf(element),
    ancestors: ancestorsOf(element).map(idOf),
    fingerprint: { ...fingerprint(element), fresh: seen && isShown(element) ? isFresh(element) : undefined },
    reacts:
      [element, ...ancestorsOf(element).slice(0, 4)].some((node) => signsOf(node).length > 0) ||
      styleOf(element).cursor === 'pointer',
    signs: signsOf(element),
    actions: actionsOf(element),
    visible: isShown(element),
    holder: holder && idOf(holder),
    disabled: isDisabled(element),
    checked: isChecked(element),
    fresh: isFresh(element),
    opens: element.matches(
      '[aria-expanded="false"], [aria-haspopup]:not([aria-expanded="true"]), [popovertarget], details:not([open]) > summary, [role="tab"]:not([aria-selected="true"])',
    ),
    controls: controlledBy(element),
    layer: layer && idOf(layer),
    typable: isTypable(element),
    value: isSecret ? '' : (readValue(element) ?? '').slice(0, LONGEST_VALUE),
    ownText: textOf(element).length < LONGEST_VALUE ? ownTextOf(element) : '',
    languages: languagesOf(element, navigator.language),
  };
}

/**
 * Controls include hidden ones, which tell where a control has been put away. With `nearId`, only what that element
 * could be mistaken for is wanted.
 */
export function survey(kind: 'controls' | 'texts', nearId?: number): Surveyed[] {
  const near = nearId === undefined ? undefined : elementOf(nearId);
  const all = (near ? withoutFarRows(near) : allElements()).filter(kind === 'controls' ? isControl : isReadable);
  const kept = all.length > MOST_ELEMENTS ? all.filter((element) => kind === 'texts' || isWidget(element)) : all;
  return kept.slice(0, MOST_ELEMENTS).map(surveyed);
}
