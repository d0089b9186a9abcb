// Extraction with no model: fields, lists, tables and paged lists.

import { recognise } from '../anchors/recognise.js';
import { settle, type Tab, until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Output } from '../skill/contract.js';
import { describeTarget } from '../skill/describe.js';
import type { Field } from '../skill/field.js';
import { readWholeList } from './lists.js';
import type { PerformOptions } from './perform.js';
import type { Reading } from './read-once.js';
import { readOnce } from './read-once.js';
import { typed } from './values.js';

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
    const all = Array.isArray(raw) ? await readWholeList(tab, name, field, raw, options) : raw;
    output[name] = typed(all, field, name);
  }
  return output;
}
