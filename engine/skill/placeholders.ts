// Placeholders: {{inputs.city}}, {{secrets.PASSWORD}}, {{output.id}}, with filters such as {{inputs.day|date:DD/MM/YYYY|url}}.
import { UsageError } from '../errors.js';
import type { Inputs } from './contract.js';

export interface Placeholder {
  scope: 'inputs' | 'secrets' | 'output';
  name: string;
  filters: string[];
}

export interface Scope {
  inputs: Inputs;
  output?: Record<string, unknown>;
  /** Without it, placeholders of secrets are left as they are. */
  secret?: (name: string) => string;
}

const PLACEHOLDER = /\{\{\s*(inputs|secrets|output)\.([\w-]+)((?:\s*\|[^|{}]+)*)\s*\}\}/g;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

function formatDate(value: string, format: string): string {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)/.exec(value) ?? [];
  if (!year || !month || !day) throw new UsageError(`"${value}" is not a date. Write it as YYYY-MM-DD.`);
  const monthName = MONTHS[Number(month) - 1] ?? '';
  const parts: Record<string, string> = {
    YYYY: year,
    YY: year.slice(2),
    MMMM: monthName,
    MMM: monthName.slice(0, 3),
    MM: month,
    M: String(Number(month)),
    DD: day,
    D: String(Number(day)),
  };
  return format.replace(/YYYY|YY|M{1,4}|DD?/g, (token) => parts[token] ?? token);
}

export const FILTERS: Record<string, (value: string, argument: string) => string> = {
  url: (value) => encodeURIComponent(value),
  form: (value) => new URLSearchParams({ v: value }).toString().slice(2),
  base64: (value) => btoa(String.fromCharCode(...new TextEncoder().encode(value))),
  lower: (value) => value.toLowerCase(),
  upper: (value) => value.toUpperCase(),
  trim: (value) => value.trim(),
  date: formatDate,
};

function filtersOf(source: string): string[] {
  return source
    .split('|')
    .slice(1)
    .map((filter) => filter.trim());
}

function applyFilter(value: string, filter: string): string {
  const [name = '', ...argument] = filter.split(':');
  const apply = Object.hasOwn(FILTERS, name) ? FILTERS[name] : undefined;
  if (!apply) throw new UsageError(`Unknown filter "${name}". Use one of: ${Object.keys(FILTERS).join(', ')}.`);
  return apply(value, argument.join(':'));
}

export function placeholdersIn(text: string): Placeholder[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, scope, name = '', filters = '']) => ({
    scope: scope as Placeholder['scope'],
    name,
    filters: filtersOf(filters),
  }));
}

/** One pass, so a value that looks like a placeholder stays text. `quote` escapes values for the surrounding syntax. */
export function fill(text: string, scope: Scope, quote: (value: string) => string = String): string {
  return text.replace(PLACEHOLDER, (whole, kind: Placeholder['scope'], name: string, filters: string) => {
    if (kind === 'secrets' && !scope.secret) return whole;
    const value = kind === 'secrets' ? scope.secret?.(name) : scope[kind]?.[name];
    if (value === undefined) throw new UsageError(`${whole} has no value. Declare it in the contract, or pass it.`);
    return quote(filtersOf(filters).reduce(applyFilter, String(value)));
  });
}

/** Applies `change` to every string of a JSON value. */
export function mapStrings<T>(value: T, change: (text: string, key: string) => string, key = ''): T {
  if (typeof value === 'string') return change(value, key) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, key)) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapStrings(item, change, name)])) as T;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

const QUOTE_BY_KEY: Record<string, (value: string) => string> = {
  css: (value) => value.replace(/[^\w-]/gu, (sign) => `\\${sign.codePointAt(0)?.toString(16)} `),
  matches: escapeRegExp,
  pattern: escapeRegExp,
};

/** Fills a step, target or check. Values stay text inside its selectors and regular expressions. */
export function fillAll<T>(value: T, scope: Scope): T {
  return mapStrings(value, (text, key) => fill(text, scope, QUOTE_BY_KEY[key]));
}

/** The reverse of `fill`: each input's value, where it stands as whole words, becomes its placeholder. */
export function generalise(text: string, inputs: Inputs): string {
  const names = new Map(
    Object.entries(inputs)
      .map(([name, value]) => [String(value).trim(), name] as const)
      .filter(([value]) => value !== ''),
  );
  if (names.size === 0) return text;
  const values = [...names.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(`\\{\\{[^}]*\\}\\}|(?<![\\p{L}\\p{N}])(?:${values.join('|')})(?![\\p{L}\\p{N}])`, 'gu');
  return text.replace(pattern, (found) => (names.has(found) ? `{{inputs.${names.get(found)}}}` : found));
}

/** Values shorter than this, such as a quantity of 2, turn up all over a page by chance. */
const SHORTEST_TELLING_VALUE = 3;
const STRUCTURAL_KEYS = new Set(['tag', 'role', 'classes', 'path', 'css', 'xpath', 'type']);

export function tellingInputs(inputs: Inputs): Inputs {
  const entries = Object.entries(inputs);
  return Object.fromEntries(
    entries.filter(([, value]) => typeof value !== 'boolean' && String(value).length >= SHORTEST_TELLING_VALUE),
  );
}

/** Puts placeholders where a fingerprint or target holds this run's inputs, so that it holds for any run. */
export function withPlaceholders<T>(value: T, inputs: Inputs): T {
  const telling = tellingInputs(inputs);
  return mapStrings(value, (text, key) => (STRUCTURAL_KEYS.has(key) ? text : generalise(text, telling)));
}
