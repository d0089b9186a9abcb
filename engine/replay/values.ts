// Gives what was read from a page the pattern and type that its field asks for.

import type { Raw } from '../browser/page/read.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Column, Field } from '../skill/field.js';
import { parseNumber } from '../skill/numbers.js';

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

export function typed(raw: Raw, field: Field, name: string): unknown {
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
