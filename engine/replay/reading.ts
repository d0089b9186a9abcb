// Extraction with no model: fields, lists, tables and paged lists.

import { recognise } from '../anchors/recognise.js';
import { countOf, frameOf, locate } from '../browser/locate.js';
import type { Raw } from '../browser/page/read.js';
import { tryAsk } from '../browser/page-calls.js';
import { settle, type Tab, until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Fingerprint } from '../skill/anchors.js';
import type { Output } from '../skill/contract.js';
import { describeTarget } from '../skill/describe.js';
import type { Column, Field } from '../skill/playbook.js';
import type { PerformOptions } from './perform.js';

interface Reading {
  raw: Raw;
  fingerprint?: Fingerprint;
}

const DEFAULT_MAX_PAGES = 100;
const STILL_LOADING = /^(|[.…\-–—]+|(loading|please wait|searching|calculating|fetching)\b.{0,30})$/i;

/** Reads "1,234.50", "1.234,50" and "1 234" alike. */
export function parseNumber(text: string): number | undefined {
  const [, sign, digits] = /([-−]?)[^\d\s-]{0,3}\s?(\d(?:[\d.,'\u00a0\u202f]|\s(?=\d{3}\b))*)/.exec(text) ?? [];
  if (!digits) return undefined;
  const bare = digits.replace(/['\s]/g, '').replace(/[.,]$/, '');
  const marks = bare.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  const groupsOnly = marks.length > 1 ? marks[0] === last : last === ',' && /^[1-9]\d{0,2},\d{3}$/.test(bare);
  const point = last && !groupsOnly ? bare.lastIndexOf(last) : bare.length;
  return Number(`${sign ? '-' : ''}${bare.slice(0, point).replace(/\D/g, '')}.${bare.slice(point + 1)}`);
}

export function convert(raw: string | null, { pattern, type }: Column, name: string): unknown {
  if (raw === null) return null;
  const found = pattern ? new RegExp(pattern).exec(raw) : [raw];
  const text = found?.[1] ?? found?.[0];
  if (text === undefined)
    throw new StepFailure('expectation', `${name} is "${raw}", which does not match /${pattern}/.`);
  if (type === 'boolean') return /^(true|yes|on|checked|1|✓)$/i.test(text);
  const value = type === 'number' ? parseNumber(text) : text;
  if (value === undefined) throw new StepFailure('expectation', `${name} is "${text}", which is not a number.`);
  return value;
}

function typed(raw: Raw, field: Field, name: string): unknown {
  if (Array.isArray(raw)) return raw.map((item) => typed(item, field, name));
  if (raw === null || typeof raw === 'string') return convert(raw, field, name);
  const columns = typeof field.each === 'object' ? field.each : {};
  return Object.fromEntries(
    Object.entries(raw).map(([key, cell]) => [
      key,
      convert(cell as string | null, columns[key] ?? {}, `${name}.${key}`),
    ]),
  );
}

async function readOnce(
  tab: Tab,
  field: Field,
  withFingerprint: boolean,
): Promise<Reading & { count: number; ready: boolean }> {
  const frame = await frameOf(tab.page, field.target);
  const read = frame && (await tryAsk(frame, 'readField', field, withFingerprint));
  if (!read) return { raw: null, count: 0, ready: false };
  const isList = !!(field.each || field.table);
  if (
    isList &&
    (read.count === 0 || (read.raw as Raw[]).length === 0) &&
    field.empty &&
    (await countOf(tab.page, field.empty))
  ) {
    return { raw: [], count: 1, ready: true };
  }
  const count = field.each ? Math.min(read.count, 1) : read.count;
  const loading = read.busy || (typeof read.raw === 'string' && STILL_LOADING.test(read.raw));
  return { ...read, count, ready: count === 1 && !loading };
}

async function readPage(
  tab: Tab,
  name: string,
  field: Field,
  options: PerformOptions,
  withFingerprint: boolean,
): Promise<Reading> {
  let last: Awaited<ReturnType<typeof readOnce>> | undefined;
  await until(
    tab,
    async () => {
      last = await readOnce(tab, field, withFingerprint);
      return last.ready || undefined;
    },
    options,
  );
  // A value that stays empty once the page is quiet is the page's answer.
  if (last?.count === 1) return last;
  const what = describeTarget(field.target);
  if (last?.count)
    throw new StepFailure('target-ambiguous', `${last.count} elements match ${what}, the place of ${name}.`);
  throw new StepFailure('target-missing', `Nothing on the page matches ${what}, the place of ${name}.`);
}

async function readFollowingPages(
  tab: Tab,
  name: string,
  field: Field,
  first: Raw[],
  options: PerformOptions,
): Promise<Raw[]> {
  const pages = [first];
  while (field.next && pages.length !== field.maxPages) {
    const next = await locate(tab.page, field.next, { toAct: 'pointer' });
    if (!next || next.obstacle === 'is disabled') break;
    if (next.obstacle)
      throw new StepFailure('not-actionable', `The control for the next page of ${name} ${next.obstacle}.`);
    if (!field.maxPages && pages.length === DEFAULT_MAX_PAGES) {
      throw new StepFailure('expectation', `${name} has more than ${DEFAULT_MAX_PAGES} pages. Set maxPages.`);
    }
    await options.beforeAction(next.facts);
    await next.handle.click();
    await settle(tab, options);
    const previous = pages.at(-1) ?? [];
    const items = await until(
      tab,
      async () => {
        const { raw, ready } = await readOnce(tab, field, false);
        return ready && JSON.stringify(raw) !== JSON.stringify(previous) ? (raw as Raw[]) : undefined;
      },
      options,
    );
    if (!items) break;
    // "Load more" keeps the earlier items on the page.
    const grew = JSON.stringify(items.slice(0, previous.length)) === JSON.stringify(previous);
    if (grew) pages.fill([], -1);
    pages.push(items);
  }
  return pages.flat();
}

export async function readFields(tab: Tab, fields: Record<string, Field>, options: PerformOptions): Promise<Output> {
  const { anchor, inputs = {} } = options;
  await settle(tab, options);
  const output: Output = {};
  for (const [name, field] of Object.entries(fields)) {
    const old = anchor?.fields?.[name];
    const { raw, fingerprint } = await readPage(tab, name, field, options, !!old);
    if (old && fingerprint) {
      recognise(fingerprint, { target: field.target, old: old.element, rivals: old.rivals, inputs, use: 'read' });
    }
    const all = Array.isArray(raw) ? await readFollowingPages(tab, name, field, raw, options) : raw;
    output[name] = typed(all, field, name);
  }
  return output;
}
