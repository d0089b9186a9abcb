// Takes the many weak signals by which an element is known again.
import type { Fingerprint } from '../../skill/anchors.js';
import { allElements, ancestorsOf, hasOwnText, memo, textOf } from './dom.js';
import { hintOf, tooltipOf } from './icons.js';
import { isShown, isTypable, labelOf, labelsOf, nameOf, roleOf, testIdOf } from './semantics.js';
import { stableClassesOf, stableIdOf } from './stable-names.js';
import {
  captionAfter,
  captionOf,
  columnOf,
  contextOf,
  headingsIn,
  isItem,
  peersOf,
  rowHeaderOf,
  rowOf,
} from './surroundings.js';

const TEXT_LENGTH = 120;
const PATH_DEPTH = 8;
const ATTRIBUTES = ['name', 'type', 'placeholder', 'alt', 'autocomplete', 'formaction'];

function attributesOf(element: Element): Record<string, string> {
  const href = element.getAttribute('href');
  const entries = [
    ['id', stableIdOf(element)],
    ['testId', testIdOf(element)],
    // A query may carry a session or a signature.
    ['href', href && !/^(#$|javascript:)/.test(href) ? href.replace(/\?[^#]*/, '') : undefined],
    ['value', element.matches('button, [type="radio"], [type="checkbox"]') ? element.getAttribute('value') : undefined],
    ['icon', [...element.querySelectorAll('i, svg, img')].slice(0, 2).flatMap(stableClassesOf).join(' ')],
    ['title', tooltipOf(element)],
    ...ATTRIBUTES.map((name) => [name, element.getAttribute(name)]),
  ];
  return Object.fromEntries(entries.flatMap(([name, value]) => (value ? [[name, value.slice(0, TEXT_LENGTH)]] : [])));
}

/** The text on either side, from the nearest ancestor that has some. */
function neighboursOf(element: Element): string {
  const own = textOf(element);
  const holder = ancestorsOf(element).find((ancestor) => textOf(ancestor).length > own.length + 10) ?? document.body;
  const around = textOf(holder);
  const at = Math.max(0, around.indexOf(own || captionOf(element)));
  return `${around.slice(Math.max(0, at - 60), at)} ${around.slice(at + own.length, at + own.length + 60)}`.trim();
}

const ordersByRole = memo((): Map<Element, number> => {
  const counts = new Map<string, number>();
  const orders = new Map<Element, number>();
  for (const element of allElements().filter((one) => (roleOf(one) || hasOwnText(one)) && isShown(one))) {
    const order = counts.get(roleOf(element)) ?? 0;
    counts.set(roleOf(element), order + 1);
    orders.set(element, order);
  }
  return orders;
});

const mainHeadings = memo(
  (body) =>
    new Set<string | undefined>(
      headingsIn(body)
        .filter((heading) => heading.matches('h1'))
        .map(textOf),
    ),
);

const describe = memo((element): string => {
  const id = stableIdOf(element);
  const role = element.getAttribute('role');
  return [
    element.localName,
    role && `[${role}]`,
    id && `#${id}`,
    ...stableClassesOf(element)
      .slice(0, 3)
      .map((name) => `.${name}`),
  ]
    .filter(Boolean)
    .join('');
});

export function fingerprint(element: Element): Fingerprint {
  const isField = isTypable(element) || element instanceof HTMLSelectElement;
  const text = isField ? '' : textOf(element);
  const row = rowOf(element);
  const item = [element, ...ancestorsOf(element)].find(isItem);
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    tag: element.localName,
    role: roleOf(element) || (isField ? 'textbox' : ''),
    name: nameOf(element).slice(0, TEXT_LENGTH),
    text: text.slice(0, TEXT_LENGTH),
    label: labelsOf(element).length > 0 ? labelOf(element) : captionOf(element) || captionAfter(element),
    hint: nameOf(element) || isField ? undefined : hintOf(element),
    column: columnOf(element).slice(0, TEXT_LENGTH),
    rowHeader: rowHeaderOf(element),
    row: row ? textOf(row).replace(text, ' ').trim().slice(0, TEXT_LENGTH) : '',
    context: contextOf(element).slice(0, 3),
    topLevel: mainHeadings(document.body).has(contextOf(element)[0]) || undefined,
    neighbours: neighboursOf(element),
    attributes: attributesOf(element),
    classes: stableClassesOf(element).slice(0, 6),
    path: ancestorsOf(element).slice(0, PATH_DEPTH).map(describe),
    ordinal: item ? peersOf(item).indexOf(item) : -1,
    order: isShown(element) ? ordersByRole(document.documentElement).get(element) : undefined,
    box: [Math.round(x + scrollX), Math.round(y + scrollY), Math.round(width), Math.round(height)],
    ...(element instanceof HTMLSelectElement && {
      options: [...element.options].slice(0, 12).map(({ label }) => label),
    }),
  };
}
