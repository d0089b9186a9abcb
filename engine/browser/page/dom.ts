// The document as a person sees it: one tree through shadow roots, with what is visible and what it says.
import { tidy } from './text.js';

const closedRoots = new WeakMap<Element, ShadowRoot>();
const memos: (Map<Element, unknown> | undefined)[] = [];
let everything: Element[] | undefined;
let shadowed = false;

export function rememberRoot(host: Element, root: ShadowRoot): void {
  closedRoots.set(host, root);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** Drops what was computed about the page. Every call from outside starts with it. */
export function forget(): void {
  memos.fill(undefined);
  everything = undefined;
}

export interface Memo<T> {
  (element: Element): T;
  has(element: Element): boolean;
}

export function memo<T>(compute: (element: Element) => T): Memo<T> {
  const index = memos.push(undefined) - 1;
  const recall = (element: Element): T => {
    memos[index] ??= new Map();
    const known = memos[index] as Map<Element, T>;
    const value = known.get(element);
    if (value !== undefined || known.has(element)) return value as T;
    const computed = compute(element);
    known.set(element, computed);
    return computed;
  };
  return Object.assign(recall, { has: (element: Element) => memos[index]?.has(element) === true });
}

export function allElements(): Element[] {
  if (everything) return everything;
  const found: Element[] = [];
  shadowed = false;
  const visit = (root: ParentNode): void => {
    for (const element of root.querySelectorAll('*')) {
      found.push(element);
      const shadow = shadowOf(element);
      if (!shadow) continue;
      shadowed = true;
      visit(shadow);
    }
  };
  visit(document);
  everything = found;
  return found;
}

export function parentOf(node: Element): Element | undefined {
  return node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host;
}

export function childNodesOf(element: Element): Node[] {
  const nodes: Node[] = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (nodes.length > 0) return nodes;
  // Several times quicker than iterating over `childNodes`.
  for (let node = (shadowOf(element) ?? element).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

export function isElement(node: Node): node is Element {
  return node.nodeType === Node.ELEMENT_NODE;
}

export function childrenOf(element: Element): Element[] {
  return childNodesOf(element).filter(isElement);
}

/** Innermost first, without the body. */
export const ancestorsOf: (element: Element) => Element[] = memo((element) => {
  const parent = parentOf(element);
  return parent && parent !== document.body && parent !== document.documentElement
    ? [parent, ...ancestorsOf(parent)]
    : [];
});

export function contains(outer: Element, inner: Element): boolean {
  return outer === inner || outer.contains(inner) || ancestorsOf(inner).includes(outer);
}

export const styleOf = memo((element) => getComputedStyle(element));

/** Only for calls that do not scroll. */
export const boxOf = memo((element) => element.getBoundingClientRect());

export const isRendered = memo(
  (element) => element.checkVisibility({ visibilityProperty: true }) || styleOf(element).display === 'contents',
);

/** A box of one pixel is the usual way to hide a thing from sight but not from screen readers. */
export const isVisible: (element: Element) => boolean = memo((element) => {
  if (!isRendered(element)) return false;
  const { width, height, right } = element.getBoundingClientRect();
  if (width > 0 && height > 0) return (width > 1 || height > 1) && right + scrollX > -1000;
  return styleOf(element).overflow === 'visible' && childrenOf(element).some(isVisible);
});

/** Whether an element's text runs on from its neighbours', as a bold syllable does and a spaced-out label does not. */
function runsOn(element: Element): boolean {
  const { display, marginLeft, marginRight } = styleOf(element);
  return /^(inline|contents)$/.test(display) && element.localName !== 'br' && marginLeft + marginRight === '0px0px';
}

function joined(element: Element, textOfChild: (child: Element) => string): string {
  // What a field holds or offers is its value, and no part of the text around it.
  if (element.matches('select, textarea')) return '';
  let text = '';
  for (const node of childNodesOf(element)) {
    if (node.nodeType === Node.TEXT_NODE) text += node.nodeValue;
    else if (isElement(node) && isRendered(node)) {
      const inner = textOfChild(node);
      text += runsOn(node) ? inner : ` ${inner} `;
    }
  }
  return text;
}

/** The rendered text of an element, leaving out the descendants that `skip` picks. */
export function textWithout(element: Element, skip: (descendant: Element) => boolean): string {
  return joined(element, (child) => (skip(child) ? '' : textWithout(child, skip)));
}

const walkedText: (element: Element) => string = memo((element) => joined(element, walkedText));

export const textOf = memo((element): string => tidy(isRendered(element) ? walkedText(element) : element.textContent));

/** The browser's own rendering of the text, which is quicker and has the case that styles give it, where it is whole. */
export function shownTextOf(element: Element): string {
  allElements();
  if (shadowed || !(element instanceof HTMLElement) || element.querySelector('select')) return textOf(element);
  return tidy(element.innerText);
}

export const hasOwnText = memo((element): boolean =>
  childNodesOf(element).some((node) => node.nodeType === Node.TEXT_NODE && tidy(node.nodeValue) !== ''),
);
