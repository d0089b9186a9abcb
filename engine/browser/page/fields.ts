// The parts of filling and choosing that need the page's own view of a control.
import { activity, builtSinceInput, listensFor } from './activity.js';
import { allElements, ancestorsOf, hasOwnText, isVisible, textOf } from './dom.js';
import { currentValueOf, isEditor, isToggle, isTypable, isWidget, roleOf } from './semantics.js';
import { fold } from './text.js';

export type FieldKind = 'select' | 'text' | 'keyed' | 'editor' | 'readonly' | 'slider' | 'upload' | 'other';

/** Suggestions that come later than this are not told apart from other timers. */
const DEBOUNCE_HORIZON_MS = 1000;

export function fieldKindOf(element: Element): FieldKind {
  if (element instanceof HTMLSelectElement) return 'select';
  if (isEditor(element)) return 'editor';
  if (element.matches('input[type="file"]')) return 'upload';
  if (!isTypable(element)) return roleOf(element) === 'slider' ? 'slider' : 'other';
  if (element.matches('[readonly]')) return 'readonly';
  if (element instanceof HTMLTextAreaElement) return 'text';
  const takesKeys = element instanceof HTMLInputElement && /^(text|search|tel)$/.test(element.type);
  return takesKeys && listensFor(element, 'keypress', 'keyup') ? 'keyed' : 'text';
}

/** Leaves the field and comes back, unless that would close the suggestions that the typing asked for. */
export async function valueAfterBlur(element: Element): Promise<string> {
  const suggests = element.matches('[role="combobox"], [aria-autocomplete], [aria-expanded], [type="search"]');
  const reacting = builtSinceInput() || activity(DEBOUNCE_HORIZON_MS, { sinceInput: true }).pending;
  if (element instanceof HTMLElement && !suggests && !reacting && !isEditor(element)) {
    element.blur();
    // Frameworks put their own value back in a microtask or the next task.
    await new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(0);
    });
    const value = currentValueOf(element);
    element.focus({ preventScroll: true });
    return value;
  }
  return currentValueOf(element);
}

export function textDrawnAround(element: Element): string {
  const widget = builtSinceInput() ? ancestorsOf(element).slice(0, 2).at(-1) : undefined;
  return widget ? textOf(widget) : '';
}

/** Selects all of a plain text field, so that inserted text replaces it. False unless the keyboard is now the field's. */
export function selectText(element: Element): boolean {
  const isInput = element instanceof HTMLInputElement && /^(text|search|email|tel|url|password)$/.test(element.type);
  if (!isInput && !(element instanceof HTMLTextAreaElement)) return false;
  element.select();
  element.focus();
  return document.hasFocus() && (element.getRootNode() as Document | ShadowRoot).activeElement === element;
}

export function chooseOption(select: HTMLSelectElement, index: number): void {
  select.focus();
  select.selectedIndex = index;
  select.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  select.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The index of the option with this label or value, or else the labels on offer. */
export function optionIndex(select: HTMLSelectElement, wanted: string): number | string[] {
  const options = [...select.options].filter((option) => !option.disabled);
  const option =
    options.find(({ label }) => label === wanted) ??
    options.find(({ value }) => value === wanted) ??
    options.find(({ label, value }) => fold(label) === fold(wanted) || fold(value) === fold(wanted));
  return option ? option.index : options.map(({ label }) => label);
}

/** The entry of a custom list that a person would pick for this value. `isNew` says which came with its opening. */
export function customOption(
  control: Element,
  wanted: string,
  isNew: (element: Element) => boolean,
): Element | undefined {
  const says = (element: Element): boolean =>
    [
      textOf(element),
      element.getAttribute('data-value'),
      isToggle(element) ? element.value : '',
      element.getAttribute('data-date'),
      element.getAttribute('aria-label'),
    ].some((text) => !!text && fold(text) === fold(wanted));
  const entries = allElements().filter(
    (element) =>
      element !== control && (isWidget(element) || hasOwnText(element)) && isVisible(element) && says(element),
  );
  const isOption = (element: Element): boolean => /^(option|menuitem|radio|treeitem)/.test(roleOf(element));
  const tiers = [
    entries.filter((entry) => isOption(entry) && (isNew(entry) || control.contains(entry))),
    entries.filter(isNew),
    entries.filter((entry) => control.contains(entry)),
    entries.filter(isOption),
  ];
  const best = tiers.find((tier) => tier.length > 0) ?? [];
  return best.every((entry) => best[0]?.contains(entry)) ? best[0] : undefined;
}

/** Some fields complete what is typed, and select the rest so that the next key replaces it. */
export function withoutCompletion(element: Element, value: string): string {
  const { selectionStart, selectionEnd } = element as HTMLInputElement;
  return selectionStart && selectionEnd === value.length && element.matches('input')
    ? value.slice(0, selectionStart)
    : value;
}
