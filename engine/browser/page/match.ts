// Finds the elements that a target names, within one frame.
import type { Target } from '../../skill/target.js';
import { allElements, ancestorsOf, contains, hasOwnText, shadowOf, textOf } from './dom.js';
import { isShown, isWidget, labelOf, nameOf, roleOf, testIdOf } from './semantics.js';
import { captionOf, cellOf, columnOf } from './surroundings.js';
import { fold, hasWords } from './text.js';

function byXPath(xpath: string): Element[] {
  const result = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index)).filter(
    (node) => node instanceof Element,
  );
}

function same(actual: string | null | undefined, wanted: string): boolean {
  return fold(actual ?? '') === fold(wanted);
}

/** Reading rendered text is slow, so elements whose source lacks the first word are passed over first. */
function mayShow(element: Element, text: string): boolean {
  const [word = ''] = /[a-z0-9]+/.exec(text.toLowerCase()) ?? [];
  if ((element.textContent ?? '').toLowerCase().includes(word)) return true;
  return allElements().some(shadowOf);
}

function innermost(elements: Element[]): Element[] {
  const outer = new Set(elements.flatMap(ancestorsOf));
  return elements.filter((element) => !outer.has(element) && (element !== document.body || elements.length === 1));
}

function outermost(elements: Element[]): Element[] {
  const all = new Set(elements);
  return elements.filter((element) => !ancestorsOf(element).some((ancestor) => all.has(ancestor)));
}

/** The visible elements that a target names, in document order. Its `frame` is the caller's business. */
export function match(target: Target, root?: Element): Element[] {
  const { role, name, label, placeholder, text, testId, beside, column, hasText, css, xpath, within, nth } = target;
  let found = xpath === undefined ? allElements() : byXPath(xpath);
  const keep = <T>(wanted: T | undefined, test: (element: Element, wanted: T) => boolean): void => {
    if (wanted !== undefined) found = found.filter((element) => test(element, wanted));
  };
  keep(css, (element, selector) => element.matches(selector));
  keep(role, (element, wanted) => roleOf(element) === wanted || (wanted === 'generic' && roleOf(element) === ''));
  keep(testId, (element, wanted) => testIdOf(element) === wanted);
  keep(placeholder, (element, wanted) => same(element.getAttribute('placeholder'), wanted));
  keep(root, (element, outer) => element !== outer && contains(outer, element));
  keep(within && match(within, root), (element, scopes) =>
    scopes.some((scope) => scope !== element && contains(scope, element)),
  );
  keep(label, (element, wanted) => same(labelOf(element), wanted));
  keep(text ?? hasText, mayShow);
  found = found.filter((element) => isShown(element) && element !== document.documentElement);
  keep(name, (element, wanted) => same(nameOf(element), wanted));
  keep(text, (element, wanted) => same(textOf(element), wanted));
  keep(hasText, (element, wanted) => hasWords(textOf(element), wanted));
  keep(column, (element, wanted) => same(columnOf(element), wanted));
  keep(beside, (element, wanted) => same(captionOf(element), wanted));

  const saysWhat = [role, name, label, placeholder, text, testId, css, xpath].some((field) => field !== undefined);
  if (!saysWhat && column !== undefined) {
    found = found.filter((element) => cellOf(element) === element && !element.matches('th, [role="columnheader"]'));
  } else if (!saysWhat && beside !== undefined) {
    found = outermost(found.filter((element) => hasOwnText(element) || isWidget(element)));
  } else if (text !== undefined || hasText !== undefined) found = innermost(found);
  else if (name !== undefined && role === undefined && found.some(isWidget)) found = found.filter(isWidget);

  if (nth === undefined) return found;
  const picked = found.at(nth);
  return picked ? [picked] : [];
}
