// One look at a field, with no waiting.

import { countOf, frameOf } from '../browser/locate.js';
import { askAbout } from '../browser/locators.js';
import type { Raw } from '../browser/page/read.js';
import { tryAsk } from '../browser/page-calls.js';
import type { Tab } from '../browser/settle.js';
import type { Fingerprint } from '../skill/anchors.js';
import type { Field } from '../skill/field.js';

export interface Reading {
  raw: Raw;
  fingerprint?: Fingerprint;
}

const STILL_LOADING = /^(|[.…\-–—]+|(loading|please wait|searching|calculating|fetching)\b.{0,30})$/i;

export async function readOnce(
  tab: Tab,
  field: Field,
  withFingerprint: boolean,
  thorough = true,
): Promise<Reading & { count: number; ready: boolean }> {
  const frame = await frameOf(tab.page, field.target);
  const read =
    frame &&
    (await askAbout(frame, field.target, thorough, (target) =>
      tryAsk(frame, 'readField', { ...field, target }, withFingerprint),
    ));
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
