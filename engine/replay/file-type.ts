// Judges a file from its content: a site that has logged you out will send its login page under any name.
import { extname } from 'node:path';

import { isWebPage } from './web-pages.js';

const OFFICE = 'application/vnd.openxmlformats-officedocument';
const ZIP = 'application/zip';
const UNKNOWN = 'application/octet-stream';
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
export async function fileTypeOf(path: string, head: Buffer, name: string): Promise<string> {
  const start = head.toString('latin1', 0, 8);
  const extension = extname(name).toLowerCase();
  const isZip = start.startsWith('PK\x03\x04');
  if (start.startsWith('%PDF-')) return 'application/pdf';
  if (isWebPage(head, extension)) return 'text/html';
  const asText = TEXTS[extension] ?? 'text/plain';
  const isUtf16 = /^(?:\xff\xfe|\xfe\xff)/.test(start);
  // Text is not shown to the library, which would take a list that begins with "BMW" for a bitmap.
  const hasControls = head.some((byte) => byte < 9 || (byte > 13 && byte < 27));
  if (isUtf16 || !hasControls) return asText;

  const { fileTypeFromFile } = await import('file-type');
  const found = (await fileTypeFromFile(path).catch(() => undefined))?.mime;
  if (isZip && (found ?? ZIP) === ZIP) return ZIPPED[extension] ?? ZIP;
  return found ?? (head.includes(0) ? UNKNOWN : asText);
}

/** A skill may ask for a wider type: any zipped format is a zip file, and any binary one a stream of bytes. */
export function isOfType(type: string, wanted = type): boolean {
  if (wanted === ZIP)
    return /[/+]zip$|opendocument|openxmlformats|macroenabled|-archive$|xpinstall|3mf|visio/i.test(type);
  if (wanted === UNKNOWN) return !type.startsWith('text/') && !Object.values(TEXTS).includes(type);
  return wanted === type;
}

/** A server that sends no length can stop early unnoticed. Some formats show it, by lacking their last marker. */
export function isCutShort(head: Buffer, tail: Buffer): boolean {
  return ENDINGS.some(([start, end]) => head.toString('latin1').startsWith(start) && !tail.includes(end, 0, 'latin1'));
}
