// One file to one checked value, or to every problem with its line.
import { type Document, isScalar } from 'yaml';
import type { z } from 'zod';
import { messageOf, UsageError } from '../errors.js';
import { type Issue, validate, valueAt } from './schema-issues.js';
import { FOREIGN_MARKS, fileError, LIMITS, lineAt, slipIn, textOf } from './text.js';
import { follow, isTooDeep, lineFinder, type Path, readYaml, TOO_DEEP, yamlValue } from './yaml-source.js';

const BOOLEAN_WORDS: Record<string, boolean> = { yes: true, on: true, true: true, no: false, off: false, false: false };
/** Finding a line in a JSON file means parsing it again as YAML, which is slow beyond this size. */
const MAX_LOCATED_BYTES = LIMITS.yamlBytes;

function refusal(file: string, text: string, issues: Issue[]): UsageError {
  const lineOf = text.length <= MAX_LOCATED_BYTES ? lineFinder(text) : () => undefined;
  const problems = issues
    .slice(0, 100)
    .map(({ path, message }) => ({ severity: 'error' as const, file, line: lineOf(path), message }));
  return new UsageError(problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
}

function checkVersion(file: string, text: string, value: unknown): void {
  if (value === null || value === undefined) throw fileError(file, 'The file is empty.', 1);
  const version = valueAt(value, ['version']);
  if (typeof version !== 'number' || version <= 1) return;
  const message = `The file has version ${version}, and this Belay reads version 1. Upgrade Belay.`;
  throw refusal(file, text, [{ path: ['version'], message }]);
}

/** YAML reads an unquoted 007 or 1.10 as a number, and "no" as text. Where the other is meant, restore it. */
function retype(document: Document, value: unknown, path: Path, expected: string): void {
  const key = path.at(-1);
  const parent = valueAt(value, path.slice(0, -1)) as Record<PropertyKey, unknown>;
  if (key === undefined) return;
  const given = parent[key];
  if (expected === 'boolean' && typeof given === 'string' && Object.hasOwn(BOOLEAN_WORDS, given.toLowerCase())) {
    parent[key] = BOOLEAN_WORDS[given.toLowerCase()];
  } else if (expected === 'number' && typeof given === 'string' && /^-?\d+(\.\d+)?$/.test(given)) {
    parent[key] = Number(given);
  } else if (expected === 'string' && (typeof given === 'number' || typeof given === 'boolean')) {
    const { node } = follow(document, path);
    if (isScalar(node)) parent[key] = node.source;
  }
}

/** `textPaths` names the places that hold text although the schema would take a number there. */
export function parseYaml<T>(
  schema: z.ZodType<T>,
  file: string,
  content: Uint8Array | string,
  textPaths?: (data: T) => Path[],
): T {
  const text = textOf(file, content);
  const document = readYaml(file, text);
  const value = yamlValue(file, document);
  checkVersion(file, text, value);

  let result = validate(schema, value);
  if ('refused' in result) {
    for (const issue of result.refused) {
      if (issue.code === 'invalid_type') retype(document, value, issue.path, issue.expected);
      if (issue.code === 'invalid_value') retype(document, value, issue.path, typeof issue.values[0]);
    }
    result = validate(schema, value);
  }
  if ('issues' in result) throw refusal(file, text, result.issues);
  for (const path of textPaths?.(result.data) ?? []) retype(document, result.data, path, 'string');
  return result.data;
}

const JSON_SLIPS: [RegExp, string][] = [
  ...FOREIGN_MARKS,
  [/^[ \t]*\/[/*]/m, 'JSON cannot hold comments. Remove this one.'],
  [/,\s*[\]}][,\s]*$/m, 'JSON allows no comma after the last item. Remove this one.'],
];

function jsonSyntaxError(file: string, text: string, error: unknown): UsageError {
  const position = /position (\d+)/.exec(messageOf(error))?.[1];
  // With no position, V8 quotes the text around the place. That may hold a password, so it only serves to find the line.
  const [, excerpt] = /, (?:\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(messageOf(error)) ?? [];
  const offset = excerpt ? text.indexOf(excerpt) + excerpt.length / 2 : Number(position ?? text.trimEnd().length);
  const reason = messageOf(error).replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, '');
  return slipIn(file, text, JSON_SLIPS) ?? fileError(file, `This is not valid JSON: ${reason}.`, lineAt(text, offset));
}

export function parseJson<T>(schema: z.ZodType<T>, file: string, content: Uint8Array | string): T {
  const text = textOf(file, content);
  let value: unknown;
  try {
    value = text.trim() ? JSON.parse(text) : undefined;
  } catch (error) {
    throw jsonSyntaxError(file, text, error);
  }
  checkVersion(file, text, value);
  if (isTooDeep(value)) throw fileError(file, TOO_DEEP);
  const result = validate(schema, value);
  if ('issues' in result) throw refusal(file, text, result.issues);
  return result.data;
}
