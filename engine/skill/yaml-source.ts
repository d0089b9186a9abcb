// Reads YAML within the limits, and names the slips that YAML itself would take for something else.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, parseDocument, type YAMLError } from 'yaml';
import { messageOf, type Problem, UsageError } from '../errors.js';
import { FOREIGN_MARKS, fileError, LIMITS, lineAt, slipIn } from './text.js';

export type Path = readonly PropertyKey[];
export const TOO_DEEP = `The file is nested more than ${LIMITS.depth} levels deep.`;
const QUOTE_PLACEHOLDER = 'A value that starts with {{ needs quotes around it.';

export function yamlDocument(text: string): Document {
  // The package's own check for repeated keys takes quadratic time, so `inspect` does it.
  return parseDocument(text, { schema: 'core', merge: true, uniqueKeys: false, prettyErrors: false });
}

/** The parser stumbles over these some lines later, and blames something else. */
const PASTING_SLIPS: [RegExp, string][] = [
  ...FOREIGN_MARKS,
  [/^ *\t[ \t]*[^\s#]/m, 'The line is indented with a tab. Use spaces.'],
  [
    /^ *\u00a0|^[ \w-]+:?\u00a0/m,
    'The line has a no-break space, as text copied from a web page does. Use plain spaces.',
  ],
];

function describeSyntaxError({ code, message }: YAMLError, line: string): string {
  if (/[:-] +\{\{/.test(line)) return QUOTE_PLACEHOLDER;
  if (code === 'MULTIPLE_DOCS') return 'The file holds more than one YAML document. Remove this "---".';
  if (code === 'RESOURCE_EXHAUSTION') return TOO_DEEP;
  if (code === 'BLOCK_AS_IMPLICIT_KEY')
    return 'Check the indentation here, and put quotes around a value that holds ": ".';
  if (/: +\*/.test(line)) return 'A value that starts with * needs quotes around it.';
  return `${message}.`;
}

type Report = (node: Node, message: string) => void;

/** Also drops each key that has no value, as one does whose entries are all commented out. */
function inspect(node: unknown, depth: number, report: Report): void {
  if (!isNode(node)) return;
  if (depth > LIMITS.depth) report(node, TOO_DEEP);
  else if (isSeq(node)) for (const item of node.items) inspect(item, depth + 1, report);
  else if (isScalar(node) && node.type === 'PLAIN' && /^[“‘].*[”’]$/s.test(String(node.value))) {
    report(node, 'These are typographic quotes, which YAML keeps as text. Put plain quotes around the value.');
  } else if (isMap(node)) {
    const seen = new Set<string>();
    node.items = node.items.filter(({ key, value }) => {
      if (!isScalar(key)) {
        report(node, QUOTE_PLACEHOLDER);
        return false;
      }
      const name = key.source ?? String(key.value);
      if (typeof key.value !== 'symbol') key.value = name;
      if (seen.has(name)) report(key, `"${name}" is given twice.`);
      if (name === '__proto__') report(key, '"__proto__" cannot be a key.');
      if (name.startsWith('\u00a0')) report(key, 'The line is indented with no-break spaces. Use plain spaces.');
      seen.add(name);
      inspect(value, depth + 1, report);
      if (!isScalar(value) || value.value !== null || value.source) return true;
      if (name === 'css' && value.comment) report(key, 'A selector that starts with # needs quotes around it.');
      return false;
    });
  }
}

export function isTooDeep(value: unknown, depth = 0): boolean {
  if (value === null || typeof value !== 'object') return false;
  return depth > LIMITS.depth || Object.values(value).some((item) => isTooDeep(item, depth + 1));
}

export function readYaml(file: string, text: string): Document {
  const document = yamlDocument(text);
  const slip = document.errors.length > 0 && slipIn(file, text, PASTING_SLIPS);
  if (slip) throw slip;
  const byLine = new Map<number, Problem>();
  const add = (offset: number, describe: (line: number) => string): void => {
    const line = lineAt(text, offset);
    if (!byLine.has(line)) byLine.set(line, { severity: 'error', file, line, message: describe(line) });
  };
  // One slip of syntax can make the parser complain of every line after it, so only the first few are kept.
  for (const error of document.errors.slice(0, 10)) {
    add(error.pos[0], (line) => describeSyntaxError(error, text.split('\n')[line - 1] ?? ''));
  }
  if (byLine.size === 0) {
    inspect(document.contents, 0, (node, message) => byLine.size < 100 && add(node.range?.[0] ?? 0, () => message));
  }
  if (byLine.size > 0) throw new UsageError([...byLine.values()]);
  return document;
}

export function yamlValue(file: string, document: Document): unknown {
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: LIMITS.aliases });
  } catch (error) {
    const excessive = /alias count/i.test(messageOf(error));
    const hint = /alias/i.test(messageOf(error)) ? ' A value that starts with * needs quotes around it.' : '';
    throw fileError(
      file,
      excessive ? `The file expands more than ${LIMITS.aliases} aliases.` : `${messageOf(error)}.${hint}`,
    );
  }
  if (isTooDeep(value)) throw fileError(file, TOO_DEEP);
  return value;
}

/** The node at a path, through aliases, and the offset of the nearest part of the path that exists. */
export function follow(document: Document, path: Path): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(part))
      : undefined;
    node = isSeq(node) ? node.items[Number(part)] : pair?.value;
    const mark = pair?.key ?? node;
    if (isNode(mark)) offset = mark.range?.[0] ?? offset;
    if (isAlias(node)) node = node.resolve(document);
  }
  return { node, offset };
}

/** Finds lines in YAML or JSON, parsing it only when first asked. */
export function lineFinder(text: string): (path: Path) => number {
  let document: Document | undefined;
  return (path) => {
    document ??= yamlDocument(text);
    return lineAt(text, follow(document, path).offset);
  };
}
