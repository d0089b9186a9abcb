// Tells a page that the site sent in place of a file, such as its login page, from an HTML file that it meant to give.
import { parse } from 'node:path';
import { encodingOf } from '../skill/text.js';

/** What may come before the first element. */
const PREAMBLE = /^(?:\s|<\?[^>]*>|<!--.*?-->)*/s;
const DOCUMENT = /^<(?:!doctype\s+html|html|head|body)[\s>]/i;
/** A page need not have its outer elements. */
const FRAGMENT =
  /^<(?:script|meta|title|link|style|form|iframe|div|main|section|center|table|h[1-6]|p|br|b|a|span)[\s/>]/i;
/** These may begin with such an element and be what they say. */
const MARKUP = /^\.(xml|svg|md|vue)$/;

function decoded(bytes: Buffer, mark = bytes): string {
  return new TextDecoder(encodingOf(mark)).decode(bytes);
}

export function isWebPage(head: Buffer, extension: string): boolean {
  const text = decoded(head);
  const start = text.replace(PREAMBLE, '');
  if (DOCUMENT.test(start)) return true;
  if (MARKUP.test(extension) || text.startsWith('<?xml')) return false;
  // A server may print a warning first. A quote shows that the page is a value inside CSV or JSON.
  return FRAGMENT.test(start) || /^<!doctype\s+html/im.test(start.slice(0, 520).replace(/".*/s, ''));
}

/** The browser adds ".html" to the address of a page that came with no name. */
function isNamedByBrowser(name: string, url: string): boolean {
  const last = /^https?:/.test(url) ? parse(new URL(url).pathname) : undefined;
  return !!last && !/^\.x?html?$/i.test(last.ext) && [last.name, last.base, 'download'].includes(parse(name).name);
}

/** Continues "The download NAME …". `isExpected` says that the step asks for HTML. */
export function whyNotAFile(
  head: Buffer,
  tail: Buffer,
  { name, url, isExpected }: { name: string; url: string; isExpected: boolean },
): string | undefined {
  const html = decoded(head) + decoded(tail, head);
  if (/<input\b[^<>]*\btype\s*=\s*["']?password/i.test(html)) return 'is a login page. The session may have ended';
  if (isExpected) return undefined;
  const asksOrLeaves = /<form\b|http-equiv\s*=\s*["']?refresh/i.test(html);
  if (/\.x?html?$/i.test(name) && !isNamedByBrowser(name, url) && !asksOrLeaves) return undefined;
  return 'is a web page, and not the file. If a page is what you want, expect "download: { type: text/html }"';
}
