// Reads values and the items of lists from the page.

import type { Column, Field } from '../../skill/field.js';
import { ancestorsOf, isVisible, shownTextOf, styleOf, textOf, textWithout } from './dom.js';
import { match } from './match.js';
import type { Item, Raw } from './raw.js';
import { currentValueOf, isWidget, roleOf } from './semantics.js';
import { tableRowsOf } from './tables.js';
import { tidy } from './text.js';

/** The usual ways to hide words from the eye and keep them for screen readers. */
function isClippedAway(element: Element): boolean {
  const { clip, clipPath } = styleOf(element);
  return /^rect\(([01]px,? ?){4}\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath);
}

function isDecoration(element: Element): boolean {
  if ((!isVisible(element) || isClippedAway(element)) && textOf(element) !== '') return true;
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

/** The nearest `lang`, or else the playbook's locale, which also serves where it only adds the country. */
export function languagesOf(element: Element, locale?: string): string[] {
  const chain = [element, ...ancestorsOf(element), document.body, document.documentElement];
  const lang = chain.find((node) => node?.hasAttribute('lang'))?.getAttribute('lang');
  const language = !lang || locale?.startsWith(`${lang}-`) ? locale : lang;
  return language ? [language] : [];
}

function readColumn(element: Element, { read, type, rewrite }: Column, locale?: string): Raw {
  const text = readValue(element, read);
  if (text === null || (type !== 'number' && !(rewrite && 'number' in rewrite))) return text;
  // The browser writes these with a point in every language. An attribute may be for a program or for a person.
  const isStandard =
    element.matches('input[type="number"], input[type="range"]') ||
    (read === 'value' && element.hasAttribute('aria-valuenow'));
  const mayBeStandard = read?.startsWith('@') && /^-?\d+\.\d+$/.test(text);
  return { text, languages: isStandard ? ['en'] : [...languagesOf(element, locale), ...(mayBeStandard ? ['en'] : [])] };
}

function readItem(item: Element, columns: Record<string, Column>, locale?: string): Raw {
  return Object.fromEntries(
    Object.entries(columns).map(([name, column]) => {
      const [element] = column.target ? match(column.target, item) : [item];
      return [name, element ? readColumn(element, column, locale) : null];
    }),
  );
}

export function itemsOf(field: Field, found: Element[], locale?: string): Item[] {
  const { each } = field;
  if (!each) return found[0] ? tableRowsOf(found[0]) : [];
  return found.map((element) => ({
    element,
    raw: each === true ? readColumn(element, field, locale) : readItem(element, each, locale),
  }));
}

export function readField(field: Field, found: Element[], locale?: string): Raw {
  const [element] = found;
  if (field.each || (field.table && element)) return itemsOf(field, found, locale).map(({ raw }) => raw);
  return element ? readColumn(element, field, locale) : null;
}
