// What an element is and is called: its role, name and label, and the signs that it can be acted on.
import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { listensFor } from './activity.js';
import { ancestorsOf, hasOwnText, isVisible, memo, parentOf, styleOf, textOf, textWithout } from './dom.js';
import { isIconSized } from './icons.js';
import { indexedLabelsOf, withIndexedLabels } from './labels.js';
import { tidy } from './text.js';

export const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'data-qa', 'data-cy'];

const WIDGET_ROLES = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem
   textbox searchbox combobox listbox slider spinbutton`.split(/\s+/),
);
const SLIDER = '[role="slider"], input[type="range"], [class*="slider"]';
const CROSS = /close|remove|clear|delete/i;
const TRACK_RATIO = 5;
const UNTYPABLE = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/;

export const roleOf = memo((element): string => {
  const role = getRole(element);
  if (role && role !== 'presentation' && role !== 'none') return role;
  if (element instanceof HTMLInputElement && element.type !== 'hidden') {
    return element.type === 'file' ? 'button' : 'textbox';
  }
  return element.localName === 'p' ? 'paragraph' : '';
});

export const nameOf = memo((element): string => {
  const hidden = !isVisible(element);
  const options = { computedStyleSupportsPseudoElements: false, getComputedStyle: styleOf, hidden };
  const name = withIndexedLabels(element, () => computeAccessibleName(element, options));
  if (tidy(name) !== '' || !WIDGET_ROLES.has(roleOf(element))) return tidy(name);
  // Text that a style sheet adds is mostly icons, so it names only what has no other name.
  const styled = tidy(computeAccessibleName(element, { computedStyleSupportsPseudoElements: true, hidden }));
  return /\p{L}{2}/u.test(styled) ? styled : '';
});

export function labelsOf(element: Element): Element[] {
  return indexedLabelsOf(element);
}

export const labelOf = memo((element): string => {
  const labels = labelsOf(element).map((label) => textWithout(label, (inner) => inner === element));
  if (labels.length > 0) return tidy(labels.join(' '));
  return element.matches('[aria-label], [aria-labelledby]') ? nameOf(element) : '';
});

export function testIdOf(element: Element): string | undefined {
  return TEST_ID_ATTRIBUTES.map((name) => element.getAttribute(name)).find(Boolean) ?? undefined;
}

export function isToggle(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
}

export function isUpload(element: Element): boolean {
  return element instanceof HTMLInputElement && element.type === 'file';
}

export function isEditor(element: Element): boolean {
  const editable = (node?: Element): boolean => node instanceof HTMLElement && node.isContentEditable;
  return editable(element) && !editable(parentOf(element));
}

export function isTypable(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return element instanceof HTMLTextAreaElement || isEditor(element);
  return !UNTYPABLE.test(element.type);
}

/** Styled checkboxes hide the input and show its label, and file inputs are rarely shown at all. */
export function isShown(element: Element): boolean {
  if (isVisible(element)) return true;
  if (isToggle(element)) return labelsOf(element).some(isVisible);
  // Code editors take their keys through a text area too small to see.
  if (element instanceof HTMLTextAreaElement) return element.matches(':focus');
  return isUpload(element) && isVisible(parentOf(element) ?? element);
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled') || element.closest('[aria-disabled="true"]') !== null;
}

export function isChecked(element: Element): boolean {
  if (isToggle(element)) return element.checked;
  return element.matches('[aria-checked="true"], [aria-pressed="true"], [aria-selected="true"]');
}

export function isWidget(element: Element): boolean {
  return WIDGET_ROLES.has(roleOf(element)) || element.localName === 'summary' || isEditor(element);
}

/** The independent signs that an element reacts to a person. Its size and place are not among them. */
export const signsOf = memo((element): string[] => {
  if (element === document.body || element === document.documentElement) {
    return isEditor(element) ? ['editable'] : [];
  }
  const parent = parentOf(element);
  const signs = {
    native: element.matches('a[href], button, input, select, textarea, summary'),
    role: element.hasAttribute('role') && WIDGET_ROLES.has(roleOf(element)),
    editable: isEditor(element),
    focusable: Number(element.getAttribute('tabindex') ?? -1) >= 0,
    listener: listensFor(element, 'click', 'mousedown', 'mouseup', 'pointerdown', 'dblclick'),
    state: element.matches('[aria-expanded], [aria-haspopup], [aria-sort], [aria-pressed], [draggable="true"]'),
    cursor: styleOf(element).cursor === 'pointer' && (!parent || styleOf(parent).cursor !== 'pointer'),
  };
  return Object.keys(signs).filter((sign) => signs[sign as keyof typeof signs]);
});

export function actionsOf(element: Element): string[] {
  if (element instanceof HTMLSelectElement) return ['select'];
  if (isUpload(element)) return ['upload'];
  if (isTypable(element)) return ['fill', 'type', 'press', 'click'];
  const role = roleOf(element);
  if (/checkbox|radio|switch/.test(role)) return ['check', 'uncheck', 'click'];
  if (role === 'combobox' || role === 'listbox') return ['select', 'click'];
  if (role === 'slider') return ['fill', 'drag', 'press'];
  return element.matches('[draggable="true"]') ? ['drag', 'click'] : ['click', 'hover'];
}

function reactingIconAround(element: Element): Element {
  if (signsOf(element).includes('listener')) return element;
  // The drawn knob or tick of a styled checkbox.
  const toggle = textOf(element) === '' && element.closest('label')?.control;
  if (toggle && isToggle(toggle)) return toggle;
  const boxes = [element, ...ancestorsOf(element).slice(0, 3)].filter(isIconSized);
  return boxes.find((box) => signsOf(box).length > 0) ?? element;
}

/** A tree's expander, or the cross on a tab or chip, does something other than the entry that holds it. */
function hasOwnJob(icon: Element, control: Element): boolean {
  const marks = [icon, parentOf(icon)].flatMap((part) => (part && part !== control ? [...part.classList] : []));
  return (
    textOf(control) !== '' &&
    (roleOf(control) === 'treeitem' || (!control.matches('a, button') && CROSS.test(marks.join())))
  );
}

/** The letters of a suggestion that match what was typed. */
function isHighlight(element: Element, parent: Element): boolean {
  const next = element.nextSibling;
  const splitsWord = /^\p{L}+$/u.test(element.textContent ?? '') && /^\p{Ll}/u.test(next?.nodeValue ?? '');
  const isMarked = splitsWord || element.matches('b, strong, mark, em, [class*="highlight"], [class*="match"]');
  const isEdited = element instanceof HTMLElement && element.isContentEditable;
  return isMarked && !isEdited && signsOf(element).length === 0 && hasOwnText(parent) && textOf(parent).length <= 80;
}

/** A click on a button's icon or inner text is a click on the button. */
export function controlAround(element: Element): Element {
  if (isWidget(element)) return element;
  const parent = parentOf(element);
  if (parent && isHighlight(element, parent)) return controlAround(parent);
  const control = ancestorsOf(element).slice(0, 4).find(isWidget);
  if (!control || isEditor(control) || roleOf(control) === 'listbox') return reactingIconAround(element);
  if (isIconSized(element) && hasOwnJob(element, control)) return element;
  const isPartOfIt = !signsOf(element).includes('listener') && textOf(control).length < 200;
  return isPartOfIt ? control : element;
}

/** Where a double click lands in an editor picks a word, and where a click lands on a slider picks a value. */
export function pointMatters(element: Element, action: string): boolean {
  if (element instanceof HTMLElement && element.isContentEditable) return action === 'double-click';
  const { width, height } = element.getBoundingClientRect();
  const isTrack = textOf(element) === '' && Math.max(width, height) >= TRACK_RATIO * Math.min(width, height);
  const slides = (box: Element): boolean => box.matches(SLIDER) || box.querySelector(SLIDER) !== null;
  return (
    isTrack && [element, ...ancestorsOf(element).slice(0, 2)].some((box) => textOf(box).length < 20 && slides(box))
  );
}

export function currentValueOf(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(', ');
  if (isToggle(element)) return String(element.checked);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return element.getAttribute('aria-valuenow') ?? textOf(element);
}
