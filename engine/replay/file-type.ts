// Judges a file from its content: a site that has logged you out will send its login page under any name.
import { extname } from 'node:path';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const SIGNATURES: [start: string, type: string][] = [
  ['%PDF-', 'application/pdf'],
  ['PK\x03\x04', 'application/zip'],
  ['\x89PNG', 'image/png'],
  ['\xff\xd8\xff', 'image/jpeg'],
  ['GIF8', 'image/gif'],
  ['\x1f\x8b', 'application/gzip'],
];
const ZIPPED: Record<string, string> = {
  '.docx': `${OFFICE}.wordprocessingml.document`,
  '.xlsx': `${OFFICE}.spreadsheetml.sheet`,
  '.pptx': `${OFFICE}.presentationml.presentation`,
};
const TEXTS: Record<string, string> = {
  '.csv': 'text/csv',
  '.tsv': 'text/tab-separated-values',
  '.ics': 'text/calendar',
  '.json': 'application/json',
  '.xml': 'application/xml',
  '.svg': 'image/svg+xml',
};
const ENDINGS: [start: string, end: string][] = [
  ['%PDF-', '%%EOF'],
  ['PK\x03\x04', 'PK\x05\x06'],
  ['\x89PNG', 'IEND'],
];

/** The name only tells apart formats that share a container, such as the kinds of plain text. */
export function fileTypeOf(head: Buffer, name: string): string {
  const start = head.toString('latin1');
  const extension = extname(name).toLowerCase();
  const signed = SIGNATURES.find(([signature]) => start.startsWith(signature))?.[1];
  if (signed) return (signed === 'application/zip' && ZIPPED[extension]) || signed;
  if (/^(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)\b/i.test(start)) return 'text/html';
  const isUtf16 = /^(?:\xff\xfe|\xfe\xff)/.test(start);
  return head.includes(0) && !isUtf16 ? 'application/octet-stream' : (TEXTS[extension] ?? 'text/plain');
}

/** A server that sends no length can stop early unnoticed. Some formats show it, by lacking their last marker. */
export function isCutShort(head: Buffer, tail: Buffer): boolean {
  return ENDINGS.some(([start, end]) => head.toString('latin1').startsWith(start) && !tail.includes(end, 0, 'latin1'));
}
