// Reads a table as one object a row. Columns are found by position on the screen, as a person finds them.
import { ancestorsOf, boxOf, childrenOf, isVisible, parentOf, textOf } from './dom.js';
import type { Item } from './raw.js';
import { headersOf, isTable, wordsOfHeader } from './surroundings.js';

const middleOf = (element: Element): number => boxOf(element).left + boxOf(element).width / 2;
const covers = (element: Element, x: number): boolean => boxOf(element).left <= x && x < boxOf(element).right;

function spanOf(cell: Element, way: 'row' | 'col'): number {
  const span = Number.parseInt(cell.getAttribute(`${way}span`) ?? cell.getAttribute(`aria-${way}span`) ?? '', 10);
  // A row span of 0 reaches the end of its group of rows.
  return span === 0 && way === 'row' ? Number.POSITIVE_INFINITY : span || 1;
}

/** A header that is alone in its row titles the table or a group of rows, unless the table has no other. */
function columnHeadersOf(table: Element): Element[] {
  const all = headersOf(table);
  const isTitle = (header: Element): boolean =>
    spanOf(header, 'col') > 1 && childrenOf(parentOf(header) ?? header).length === 1;
  const headers = all.filter((header) => !isTitle(header));
  return (headers.length > 0 ? headers : all).filter((header) => textOf(header) !== '');
}

/** The lowest header of each column, with its name. Those with the same words add the header above: "Q1 Sales". */
function columnsOf(table: Element): Map<Element, string> {
  const headers = columnHeadersOf(table);
  const isOver = (upper: Element, lower: Element): boolean =>
    boxOf(upper).top < boxOf(lower).top && covers(upper, middleOf(lower));
  const lowest = headers.filter((header) => !headers.some((other) => isOver(header, other)));
  const nameOf = (header: Element): string => {
    const words = wordsOfHeader(header);
    const isShared = lowest.some((other) => other !== header && wordsOfHeader(other) === words);
    const above = isShared ? headers.filter((other) => isOver(other, header)).map(wordsOfHeader) : [];
    return [...new Set([...above, words])].join(' ');
  };
  // The groups come last, for a column that has no words of its own under its group.
  const groups = headers.filter((header) => !lowest.includes(header)).reverse();
  return new Map([...lowest, ...groups].map((header) => [header, nameOf(header)]));
}

/** A cell across several columns gives its text to each. A name that is taken gets a number: "Phone 2". */
function rowOf(cells: Element[], columns: Map<Element, string>): Record<string, string> {
  const headers = [...columns.keys()];
  const row = new Map<string, string>();
  for (const cell of cells) {
    const span = spanOf(cell, 'col');
    const under = span > 1 ? headers.filter((header) => covers(cell, middleOf(header))).slice(0, span) : [];
    const own = under.filter((header, at) => !under.slice(0, at).some((lower) => covers(header, middleOf(lower))));
    const unnamed = headers.length === 0 ? Array<undefined>(span).fill(undefined) : [];
    const across = own.length > 1 ? own : unnamed;
    for (const header of across.length > 0 ? across : [headers.find((one) => covers(one, middleOf(cell)))]) {
      const name = (header && columns.get(header)) || `column${row.size + 1}`;
      let free = name;
      for (let copy = 2; row.has(free); copy++) free = `${name} ${copy}`;
      row.set(free, textOf(cell));
    }
  }
  return Object.fromEntries(row);
}

/** `holder` is a table, a group of its rows, or a box around it. */
export function tableRowsOf(holder: Element): Item[] {
  const table = isTable(holder)
    ? holder
    : ([...holder.querySelectorAll('table, [role$="grid"], [role="table"]')].find(isTable) ??
      ancestorsOf(holder).find(isTable));
  if (!table) return [];
  const headers = new Set(headersOf(table));
  const columns = columnsOf(table);
  const items: Item[] = [];
  let hanging: { cell: Element; group?: Element; rows: number }[] = [];
  for (const row of holder.querySelectorAll('tr, [role="row"]')) {
    if (ancestorsOf(row).find(isTable) !== table) continue;
    const group = parentOf(row);
    hanging = hanging.filter((one) => one.group === group && --one.rows > 0);
    if (!isVisible(row) || row.closest('tfoot')) continue;
    const own = childrenOf(row).filter((cell) => isVisible(cell) && !headers.has(cell));
    const cells = [...hanging.map(({ cell }) => cell), ...own];
    if (hanging.length > 0) cells.sort((a, b) => middleOf(a) - middleOf(b));
    if (hanging.length > 0 && getComputedStyle(table).direction === 'rtl') cells.reverse();
    for (const cell of own) if (spanOf(cell, 'row') > 1) hanging.push({ cell, group, rows: spanOf(cell, 'row') });
    // The details of an opened row lie across the columns, at most after an empty cell.
    const isDetails =
      cells.length === 2 && textOf(cells[0] as Element) === '' && spanOf(cells[1] as Element, 'col') > 1;
    if (own.length === 0 || isDetails || cells.length <= Math.min(1, headers.size - 1)) continue;
    items.push({ element: row, raw: rowOf(cells, columns) });
  }
  return items;
}
