// Turns bytes into text the way editors and Windows tools save it, within stated limits.
import { UsageError } from '../errors.js';

export const LIMITS = {
  /** Hundreds of times a usual contract or playbook, and still parsed in about a second. */
  yamlBytes: 512 * 1024,
  /** Anchors and recordings are machine-written and much larger. */
  otherBytes: 8 * 1024 * 1024,
  depth: 40,
  /** As the yaml package counts them: an alias weighs as much as the aliases inside what it names. */
  aliases: 100,
};

export function fileError(file: string, message: string, line?: number): UsageError {
  return new UsageError([{ severity: 'error', file, line, message }]);
}

/** By the rule of YAML 1.2, section 5.2: a byte order mark, or else the zero byte of a first ASCII character. */
export function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

function decode(file: string, bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    const line = lineAt(lossy, lossy.indexOf('\ufffd'));
    throw fileError(file, `This is not valid ${encoding.toUpperCase()} text. Save the file as UTF-8.`, line);
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, Math.max(offset, 0)).split('\n').length;
}

/** UTF-8 or UTF-16, with or without a byte order mark, with any line ends. The result has only \n. */
export function textOf(file: string, content: Uint8Array | string): string {
  const limit = /\.ya?ml$/.test(file) ? LIMITS.yamlBytes : LIMITS.otherBytes;
  if (content.length > limit) throw fileError(file, `The file is larger than the limit of ${limit / 1024} KB.`);
  const text = typeof content === 'string' ? content : decode(file, content);
  if (text.includes('\0')) throw fileError(file, 'The file holds zero bytes, so it is not text. Save it as UTF-8.');
  return text
    .replace(/^\ufeff+/, '')
    .replace(/\r+\n?/g, (ends) => (ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length)));
}

export const FOREIGN_MARKS: [RegExp, string][] = [
  [/^<{7}/m, 'The file holds an unresolved merge conflict.'],
  [/^```/m, 'The file holds a Markdown code fence. Remove the lines that start with ```.'],
];

/** For a file that does not parse: the first of these likely causes that it shows, with its line. */
export function slipIn(file: string, text: string, slips: [RegExp, string][]): UsageError | undefined {
  const slip = slips.find(([pattern]) => pattern.test(text));
  return slip && fileError(file, slip[1], lineAt(text, text.search(slip[0])));
}
