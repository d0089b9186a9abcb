// Where an element stands: its caption, its table column, its row, and the sections around it.
import {
  allElements,
  ancestorsOf,
  childNodesOf,
  childrenOf,
  hasOwnText,
  isElement,
  isRendered,
  isVisible,
  memo,
  parentOf,
  textOf,
  textWithout,
} from './dom.js';
import { nameOf, roleOf } from './semantics.js';
import { tidy } from './text.js';

const CAPTION_LENGTH = 60;
const CAPTION_LEVELS = 6;
const SPLIT_TABLE_LEVELS = 5;
const CELL_ROLES = /^(cell|gridcell|columnheader|rowheader)$/;
const CONTROLS = 'input:not([type="hidden"]), select, textarea, button';

function siblingsBefore(element: Element): Node[] {
  const parent = parentOf(element);
  const nodes = parent ? [...childNodesOf(parent)] : [];
  return nodes.slice(0, nodes.indexOf(element)).reverse();
}

function holdsControl(element: Element): boolean {
  return [element, ...element.querySelectorAll(CONTROLS)].some((inner) => inner.matches(CONTROLS) && isVisible(inner));
}

/** The words under a figure on a tile, or after a field with a floating label: the second of a pair. */
export function captionAfter(element: Element): string {
  const parent = parentOf(element);
  const [first, second, third] = parent && !hasOwnText(parent) ? visibleChildrenOf(parent) : [];
  if (
    first !== element ||
    !second ||
    third ||
    cellOf(element) === element ||
    holdsControl(second) ||
    isHeading(element)
  )
    return '';
  const text = textOf(second);
  return /^\p{L}\D*$/u.test(text) && text.length <= CAPTION_LENGTH && !second.matches('a, dd') ? text : '';
}

/** Of a strip of column titles with no roles, only the one straight above a field speaks for it. */
function titleAbove(field: Element, strip: Element): Element {
  const titles = field.matches('input, select') ? visibleChildrenOf(strip).filter((part) => textOf(part) !== '') : [];
  const { left, width, top } = field.getBoundingClientRect();
  const above = titles.filter((title) => {
    const box = title.getBoundingClientRect();
    return box.left <= left + width / 2 && left + width / 2 < box.right && box.bottom <= top;
  });
  return titles.length > 2 && above.length === 1 ? (above[0] as Element) : strip;
}

/** The short text that comes just before an element, unless it belongs to another control. */
export const captionOf = memo((element): string => {
  if (captionAfter(element)) return '';
  for (const level of [element, ...ancestorsOf(element).slice(0, CAPTION_LEVELS)]) {
    for (const node of siblingsBefore(level)) {
      if (isElement(node) && !isVisible(node)) continue;
      if (isElement(node) && holdsControl(node)) return '';
      const text = isElement(node)
        ? textOf(titleAbove(element, node))
        : node.nodeType === Node.TEXT_NODE
          ? tidy(node.nodeValue)
          : '';
      if (/[\p{L}\p{N}]/u.test(text)) return text.length <= CAPTION_LENGTH ? text.replace(/\s*[:*]+$/, '') : '';
    }
  }
  return '';
});

export function cellOf(element: Element): Element | undefined {
  return [element, ...ancestorsOf(element)].find((node) => CELL_ROLES.test(roleOf(node)));
}

export function rowHeaderOf(element: Element): string | undefined {
  const cell = cellOf(element);
  const [first] = cell ? visibleChildrenOf(parentOf(cell) ?? cell) : [];
  return (first && first !== cell && textOf(first).slice(0, CAPTION_LENGTH)) || undefined;
}

export function isTable(element: Element): boolean {
  return /^(table|grid|treegrid)$/.test(roleOf(element));
}

const ownHeadersOf = memo((table): Element[] =>
  [...table.querySelectorAll('th, thead td, [role="columnheader"]')].filter(
    (header) =>
      isVisible(header) &&
      ancestorsOf(header).find(isTable) === table &&
      (header.matches('thead *, [role="columnheader"], [scope="col"]') || !header.parentElement?.querySelector('td')),
  ),
);

/** A grid that scrolls under a fixed head keeps its headers in a table of their own, just before the one with the rows. */
export const headersOf = memo((table): Element[] => {
  if (ownHeadersOf(table).length > 0) return ownHeadersOf(table);
  const near = [...(ancestorsOf(table).slice(0, SPLIT_TABLE_LEVELS).at(-1)?.querySelectorAll('table') ?? [])];
  const head = near[near.indexOf(table as HTMLTableElement) - 1];
  const hasRows = head && [...head.querySelectorAll('tbody td')].some((cell) => textOf(cell) !== '');
  return head && !hasRows ? ownHeadersOf(head) : [];
});

export function isHeaderRow(element: Element): boolean {
  const table = roleOf(element) === 'row' && ancestorsOf(element).find(isTable);
  return !!table && headersOf(table).some((header) => element.contains(header));
}

/** An icon font draws a word, such as arrow_upward, as a picture, and a screen reader is told how to sort. */
function wordsOfHeader(header: Element): string {
  const isAside = (part: Element): boolean =>
    !isVisible(part) || part.matches('[class*="material-icons"], [class*="material-symbols"]');
  return tidy(textWithout(header, isAside)) || textOf(header);
}

/** Found by position on the screen, which holds for spanned cells and for grids built from plain boxes alike. */
export const columnOf = memo((element): string => {
  const cell = cellOf(element);
  const table = cell && ancestorsOf(cell).find(isTable);
  // The details of an opened row lie across the columns, and under none.
  const isDetails =
    cell instanceof HTMLTableCellElement && cell.colSpan > 1 && cell.matches('td:last-child:nth-child(-n+2)');
  if (!cell || !table || isDetails) return '';
  const { left, width } = cell.getBoundingClientRect();
  const middle = left + width / 2;
  const above = headersOf(table).filter((header) => {
    const box = header.getBoundingClientRect();
    return box.left <= middle && middle < box.right && textOf(header) !== '';
  });
  const header = above.at(-1);
  return header ? wordsOfHeader(header).replace(/\s*[▲▼↑↓⇅↕△▽]$/, '') : '';
});

const shapeOf = memo((element): string => `${element.localName}.${element.classList[0] ?? ''}`);

/** The siblings that are built as this element is, itself among them. */
export const peersOf = memo((element): Element[] => {
  const parent = parentOf(element);
  const isRow = element.matches('tr, li');
  const alike = (other: Element): boolean =>
    isRow ? other.localName === element.localName : shapeOf(other) === shapeOf(element);
  return parent ? visibleChildrenOf(parent).filter(alike) : [element];
});

const visibleChildrenOf = memo((element): Element[] => childrenOf(element).filter(isVisible));

export const isItem = memo((element): boolean => {
  const role = roleOf(element);
  if (/^(row|listitem|article|option|treeitem|menuitem)$/.test(role)) return true;
  // A row of a virtual list may keep all its parts in one box.
  const isBoxed = element.childElementCount === 1 && /-row\b/.test(element.classList[0] ?? '');
  const parts = (isBoxed ? element.firstElementChild : element)?.childElementCount ?? 0;
  if (CELL_ROLES.test(role) || element.matches('p, label') || parts < 2) return false;
  return (element.classList.length > 0 || element.localName !== 'div') && peersOf(element).length > 1;
});

/** The row, list item or card that holds an element and says more than the element does. */
export const rowOf = memo((element): Element | undefined =>
  ancestorsOf(element).find((node) => isItem(node) && textOf(node) !== textOf(element)),
);

export function isHeading(element: Element): boolean {
  return roleOf(element) === 'heading' || element.matches('legend, caption, summary');
}

/** For each element that holds a heading, its headings in document order. */
const headingsByAncestor = memo((): Map<Element, Element[]> => {
  const index = new Map<Element, Element[]>();
  for (const heading of allElements().filter((node) => isHeading(node) && isRendered(node))) {
    for (const ancestor of [...ancestorsOf(heading), document.body]) {
      if (!index.get(ancestor)?.push(heading)) index.set(ancestor, [heading]);
    }
  }
  return index;
});

export function headingsIn(element: Element): Element[] {
  return headingsByAncestor(document.documentElement).get(element) ?? [];
}

/** A heading speaks for what follows it, unless it is shut inside a section of its own. */
function headingFor(child: Element, parent: Element): Element | undefined {
  if (headingsIn(parent).length === 0) return undefined;
  for (const sibling of siblingsBefore(child).filter(isElement)) {
    if (isHeading(sibling) && isRendered(sibling)) return sibling;
    const [heading] = headingsIn(sibling);
    if (heading && shapeOf(sibling) !== shapeOf(child) && textOf(sibling).length < textOf(heading).length + 40) {
      return heading;
    }
  }
  return undefined;
}

/** The names and headings of what an element sits in, innermost first. */
export const contextOf: (element: Element) => string[] = memo((element) => {
  const parent = parentOf(element);
  if (!parent || parent === document.documentElement) return [];
  const heading = headingFor(element, parent);
  const named = parent.matches('[aria-label], [aria-labelledby]') ? nameOf(parent) : '';
  const host = parent.localName.includes('-') ? (parent.getAttribute('label') ?? '') : '';
  const own = [heading ? textOf(heading) : '', named, host].filter(Boolean).map((text) => text.slice(0, 80));
  return [...new Set([...own, ...contextOf(parent)])];
});
