// What the guards need to know of an element before it is acted on, and whether a person could act on it now.
import { ancestorsOf, contains, isVisible, shadowOf, styleOf, textOf } from './dom.js';
import { isDisabled, isToggle, isTypable, labelsOf, nameOf, roleOf } from './semantics.js';

export interface ElementFacts {
  role: string;
  name: string;
  text: string;
  tag: string;
  type: string;
  /** The origin of the element's frame. */
  origin: string;
  /** Where its link or form leads. */
  destination?: string;
  /** The method of the form that a click on it, or Enter in it, submits. */
  method?: string;
  submitName?: string;
  formHasPassword: boolean;
  isSearch: boolean;
  dialogText?: string;
  /** It says that it opens a menu or a section. */
  opens?: boolean;
  /** It says that it turns something on and off. */
  toggles?: boolean;
}

const SUBMITS = 'button:not([type="button"], [type="reset"]), input[type="submit"], input[type="image"]';
const DIALOGS = 'dialog, [role="dialog"], [role="alertdialog"]';

function submissionOf(element: Element, form: HTMLFormElement): Partial<ElementFacts> {
  const button = element.matches(SUBMITS) ? element : undefined;
  if (!button && !(element instanceof HTMLInputElement && isTypable(element))) return {};
  const submitter = button ?? form.querySelector(SUBMITS);
  // Read as attributes, because a field named "action" or "method" hides the form's own property.
  const action = submitter?.getAttribute('formaction') ?? form.getAttribute('action') ?? '';
  return {
    destination: URL.parse(action, document.baseURI)?.href,
    method: (submitter?.getAttribute('formmethod') ?? form.getAttribute('method') ?? 'get').toUpperCase(),
    submitName: submitter ? nameOf(submitter) : undefined,
  };
}

export function factsOf(element: Element): ElementFacts {
  const chain = [element, ...ancestorsOf(element)];
  const control = chain.find((node) => node.matches('a[href], area[href], button, input')) ?? element;
  const form = (control as HTMLInputElement).form ?? undefined;
  const href = control.getAttribute('href');
  const dialog = chain.find((node) => node.matches(DIALOGS));
  return {
    role: roleOf(control),
    name: nameOf(control).slice(0, 200),
    text: isTypable(control) ? '' : textOf(control).slice(0, 200),
    tag: control.localName,
    type: (control as HTMLInputElement).type ?? '',
    origin: window.origin,
    destination: href === null ? undefined : URL.parse(href, document.baseURI)?.href,
    ...(form && submissionOf(control, form)),
    formHasPassword: !!form?.querySelector('input[type="password"]'),
    isSearch: chain.some((node) => node.matches('search, [role="search"], [role="searchbox"], [type="search"]')),
    opens: control.matches('[aria-expanded], [aria-haspopup], [aria-sort], summary') || undefined,
    toggles: control.matches('[aria-pressed], [aria-checked]') || undefined,
    dialogText: dialog && textOf(dialog).slice(0, 400),
  };
}

/** What takes the click for an element: itself, or the label of a hidden checkbox. */
export function surfaceOf(element: Element): Element {
  if (!isToggle(element) || (isVisible(element) && !coverOf(element))) return element;
  return labelsOf(element).find(isVisible) ?? element;
}

interface Hit {
  /** Where in the viewport a click reaches it. */
  spot?: { x: number; y: number };
  cover?: Element;
  /** From the element's corner, where its middle is covered and this point is not. */
  point?: { x: number; y: number };
}

/** The middle first. A badge or an icon may lie over it and leave the rest free. */
const POINTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
] as const;

function elementAt(x: number, y: number): Element | undefined {
  let hit = document.elementFromPoint(x, y) ?? undefined;
  for (;;) {
    const inner = hit && shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit) return hit;
    hit = inner;
  }
}

export function takesClickAt(element: Element, x: number, y: number): boolean {
  const hit = elementAt(x, y);
  return !!hit && (contains(element, hit) || (!!shadowOf(hit) && contains(hit, element)));
}

/** Scrolls the element into view, and finds where a click would reach it, or else what would take the click. */
export function hitTest(element: Element): Hit {
  let cover: Element | undefined;
  for (const [index, [across, down]] of POINTS.entries()) {
    for (const block of index === 0 ? ([undefined, 'start', 'end', 'center'] as const) : [undefined]) {
      if (block) element.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
      const box = [...element.getClientRects()].find(({ width, height }) => width > 0 && height > 0);
      if (!box) return {};
      const at = (from: number, to: number, limit: number, share: number): number =>
        Math.max(from, 0) * (1 - share) + Math.min(to, limit) * share;
      const [x, y] = [at(box.left, box.right, innerWidth, across), at(box.top, box.bottom, innerHeight, down)];
      const corner = element.getBoundingClientRect();
      if (takesClickAt(element, x, y))
        return { spot: { x, y }, ...(index > 0 && { point: { x: x - corner.left, y: y - corner.top } }) };
      cover = (index === 0 && elementAt(x, y)) || cover;
    }
  }
  return { cover };
}

export function coverOf(element: Element): Element | undefined {
  return hitTest(element).cover;
}

/** The dialog or fixed layer that an element belongs to. */
export function layerOf(element: Element): Element | undefined {
  return [element, ...ancestorsOf(element)].findLast(
    (node) => node.matches(DIALOGS) || styleOf(node).position === 'fixed',
  );
}

/** Why a person could not act on the element now, if they could not. */
export function obstacleTo(element: Element, covering: Element | undefined): string | undefined {
  if (isDisabled(element)) return 'is disabled';
  const modal = [...document.querySelectorAll('dialog:modal')].at(-1);
  const cover = modal && !contains(modal, element) ? modal : isTypable(element) ? undefined : covering;
  if (cover) return `is covered by "${textOf(layerOf(cover) ?? cover).slice(0, 60) || cover.localName}"`;
  return element.closest('[inert]') ? 'is covered by a dialog' : undefined;
}

/** A dialog that is still closing keeps the keyboard, so what is typed for the field behind it would be lost. */
export function isBehindDialog(element: Element): boolean {
  const dialogs = [...document.querySelectorAll(DIALOGS)].filter(
    (dialog) => !contains(dialog, element) && isVisible(dialog),
  );
  const cover = dialogs.length > 0 && coverOf(element);
  const layer = cover && layerOf(cover);
  return !!layer && !contains(layer, element) && dialogs.some((dialog) => contains(layer, dialog));
}
