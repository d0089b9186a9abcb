// What the page says against the last action or the values that were entered, in its own words.
import { textBeforeInput } from './activity.js';
import { allElements, contains, isVisible, textOf } from './dom.js';
import { tidy } from './text.js';

const ERROR = '[class*="error" i], [class*="invalid" i], [id*="error" i]';
/** These may also bring good news, or only warn. */
const NOTICE = '[role="alert"], [class*="danger" i]';
const LONGEST = 300;

function messagesOf(field: Element): Element[] {
  const ids = ['aria-errormessage', 'aria-describedby'].flatMap((name) => field.getAttribute(name)?.split(' ') ?? []);
  return ids.flatMap((id) => document.getElementById(id) ?? []);
}

/** With `certain`, only what is new and can be nothing but a refusal. */
export function complaints(certain = false): string[] {
  const before = textBeforeInput();
  const marked = allElements().flatMap((element) => {
    if (element.matches('[aria-invalid="true"]')) return messagesOf(element);
    return element.matches(certain ? ERROR : `${ERROR}, ${NOTICE}`) &&
      !element.matches('a, button, label, :has(input, select, textarea)')
      ? [element]
      : [];
  });
  const said = marked
    .filter((element) => isVisible(element) && textOf(element) !== '' && textOf(element).length <= LONGEST)
    .slice(0, 20);
  const innermost = said.filter((element) => !said.some((inner) => inner !== element && contains(element, inner)));
  // A message that was in the markup all along, hidden, comes after those that are new.
  const isOld = (element: Element): number => Number(before.includes(element.textContent ?? ''));
  const shown = innermost.filter((element) => !certain || !isOld(element)).sort((a, b) => isOld(a) - isOld(b));
  // The browser's own bubble is no part of the page.
  const refused = [...document.querySelectorAll<HTMLInputElement>(':is(input, select, textarea):user-invalid')]
    .filter((field) => !certain && !field.form?.noValidate)
    .map((field) => tidy(field.validationMessage));
  return [...new Set([...refused, ...shown.map(textOf)])];
}
