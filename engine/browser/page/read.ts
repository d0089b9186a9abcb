// Reads values, lists and tables from the page.
import type { Column, Field } from '../../skill/field.js';
import { ancestorsOf, childrenOf, isVisible, shownTextOf, textOf, textWithout } from './dom.js';
import { match } from './match.js';
import { currentValueOf, isWidget, roleOf } from './semantics.js';
import { columnOf, headersOf, isTable } from './surroundings.js';
import { tidy } from './text.js';

export type Raw = string | null | Raw[] | { [key: string]: Raw };

function isDecoration(element: Element): boolean {
  if (element.matches('svg, [aria-hidden="true"], [role="img"]') || roleOf(element) === 'button') return true;
  return /^[×✕✖✗⨯▾▼▲›»✓]$/.test(textOf(element));
}

export function ownTextOf(element: Element): string {
  return tidy(textWithout(element, isDecoration));
}

export function readValue(element: Element, read = 'text'): string | null {
  if (read.startsWith('@')) return element.getAttribute(read.slice(1));
  if (read === 'ownText') return ownTextOf(element);
  const isField = element.matches('input, textarea, select') && isWidget(element);
  return read === 'value' || isField ? currentValueOf(element) : shownTextOf(element);
}

function readItem(item: Element, columns: Record<string, Column>): Raw {
  return Object.fromEntries(
    Object.entries(columns).map(([name, { target, read }]) => {
      const [element] = target ? match(target, item) : [item];
      return [name, element ? readValue(element, read) : null];
    }),
  );
}

function readTable(table: Element): Raw[] {
  const headers = headersOf(table);
  return [...table.querySelectorAll('tr, [role="row"]')]
    .filter((row) => isVisible(row) && !row.closest('tfoot') && ancestorsOf(row).find(isTable) === table)
    .map((row) => childrenOf(row).filter((cell) => isVisible(cell) && !headers.includes(cell)))
    .filter((cells) => cells.length > Math.min(1, headers.length - 1) && cells.length > 0)
    .map((cells) => Object.fromEntries(cells.map((cell, at) => [columnOf(cell) || `column${at + 1}`, textOf(cell)])));
}

export function readField({ each, table, read }: Field, found: Element[]): Raw {
  if (each) return found.map((item) => (each === true ? readValue(item, read) : readItem(item, each)));
  const [element] = found;
  if (!element) return null;
  return table ? readTable(element) : readValue(element, read);
}
