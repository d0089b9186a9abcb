// Thins out long lists. Row 4,000 says nothing of an element that the rows around it do not.
import { allElements, ancestorsOf, childrenOf, parentOf, textOf } from './dom.js';
import { peersOf } from './surroundings.js';

/** More than a page of any ordinary table, so that those are surveyed whole. */
const LONG_LIST = 100;
/** Kept at each end of a list, and on each side of the element's own row. */
const KEPT_ROWS = 10;
/** Far rows that show the element's own text are its likeliest doubles. */
const KEPT_ECHOES = 3;

function farRowsOf(rows: Element[], chain: Set<Element>, text: string): Element[] {
  const own = rows.findIndex((row) => chain.has(row));
  const far = rows.filter((_, at) => [0, rows.length - 1, own].every((kept) => Math.abs(at - kept) > KEPT_ROWS));
  const echoes = new Set(text ? far.filter((row) => row.textContent?.includes(text)).slice(0, KEPT_ECHOES) : []);
  return far.filter((row) => !echoes.has(row));
}

/** Every element of the page, but for the rows of long lists that are far from this one. */
export function withoutFarRows(element: Element): Element[] {
  const chain = new Set([element, ...ancestorsOf(element)]);
  const far = new Set<Element | undefined>();
  // Parents come before their children, so one pass carries the mark down.
  for (const node of allElements()) {
    if (far.has(parentOf(node))) far.add(node);
    else if (!far.has(node) && node.childElementCount > LONG_LIST) {
      const lists = [...new Set(childrenOf(node).map(peersOf))].filter((rows) => rows.length > LONG_LIST);
      for (const row of lists.flatMap((rows) => farRowsOf(rows, chain, textOf(element)))) far.add(row);
    }
  }
  return allElements().filter((node) => !far.has(node));
}
