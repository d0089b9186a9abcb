// Says in plain words what a schema refused.
import { z } from 'zod';
import { suggestion } from './suggest.js';
import type { Path } from './yaml-source.js';

/** Something wrong at a place inside one file. */
export interface Issue {
  path: Path;
  message: string;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a set of keys',
  record: 'a set of keys',
};

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, part) => (inner as Record<PropertyKey, unknown> | undefined)?.[part], value);
}

export function describePath(path: Path): string {
  const parts = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`));
  return parts.join('').replace(/^\./, '') || 'The file';
}

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  return typeof value === 'boolean' ? String(value) : (KINDS[Array.isArray(value) ? 'array' : typeof value] ?? 'this');
}

function oneOf(given: unknown, allowed: readonly unknown[]): string {
  const names = allowed.map(String);
  const choice = names.length === 1 ? names[0] : `one of ${names.join(', ')}`;
  return `must be ${choice}.${typeof given === 'string' ? suggestion(given, names) : ''}`;
}

function complaint(issue: z.core.$ZodRawIssue, keysAt: Map<string, string[]>): string | undefined {
  if (issue.input === undefined) return 'is missing.';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${KINDS[issue.expected] ?? issue.expected}, not ${kindOf(issue.input)}.`;
    case 'invalid_value':
      return oneOf(issue.input, issue.values);
    case 'invalid_union':
      if (!issue.discriminator || !Array.isArray(issue.options)) return `cannot be ${kindOf(issue.input)}.`;
      return oneOf(valueAt(issue.input, [issue.discriminator]), issue.options);
    case 'too_small':
      if (issue.origin !== 'number') return 'must not be empty.';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
    case 'unrecognized_keys':
      if (issue.inst instanceof z.ZodObject) keysAt.set(issue.keys.join(), Object.keys(issue.inst.shape));
      return undefined;
    default:
      return undefined;
  }
}

/** Validates, and words every refusal. `refused` keeps zod's own account of them. */
export function validate<T>(
  schema: z.ZodType<T>,
  value: unknown,
): { data: T } | { issues: Issue[]; refused: z.core.$ZodIssue[] } {
  // Zod is faster when it is given no wording, and most files need none.
  const plain = schema.safeParse(value);
  if (plain.success) return { data: plain.data };
  const keysAt = new Map<string, string[]>();
  const result = schema.safeParse(value, { error: (issue) => complaint(issue, keysAt) });
  const refused = result.error?.issues ?? [];
  const issues = refused.flatMap((issue): Issue[] => {
    const { path, message } = issue;
    if (issue.code === 'unrecognized_keys') {
      const known = keysAt.get(issue.keys.join()) ?? [];
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `Unknown key "${key}".${suggestion(key, known) || ` The keys here are ${known.join(', ')}.`}`,
      }));
    }
    const joint = /^[a-z]/.test(message) ? ' ' : ': ';
    return [{ path, message: `${describePath(path)}${joint}${message.replace(/(?<![.?])$/, '.')}` }];
  });
  return { issues, refused };
}
