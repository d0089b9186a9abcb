// Rewrites a Playwright trace.zip with its secrets masked. What cannot be searched for secrets is left out.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { unzipSync, zipSync } from 'fflate';
import { stepsAndActions, type TraceEvent } from './trace-events.js';
import { type Mask, maskedEvent, maskWithTokens } from './trace-mask.js';

const EVENTS = /\.(trace|network)$/;
const DIGEST = /[\da-f]{40}/g;
/** What a snapshot needs in order to look like the page. */
const DECORATION = /\.(png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|eot)$/;
const LEFT_OUT = Buffer.from('Belay left this out, because it could not be masked.');

function maskedBody(name: string, body: Buffer, mask: Mask): Buffer {
  const text = body.toString();
  if (!isUtf8(body) || body.includes(0)) return DECORATION.test(name) && mask(text) === text ? body : LEFT_OUT;
  const masked = mask(text);
  // A secret that is partly in bold is whole only once the tags are gone.
  const words = name.endsWith('.html') ? masked.replace(/<[^<>]*>/g, '') : '';
  return mask(words) === words ? Buffer.from(masked) : LEFT_OUT;
}

function parsed(content: Uint8Array): TraceEvent[] {
  const lines = Buffer.from(content).toString().split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** `errors` has, for each step in order, why it failed. */
export function maskedTrace(zip: Uint8Array, secrets: Mask, errors: (string | undefined)[]): Uint8Array {
  const entries = Object.entries(unzipSync(zip));
  const lists = entries.flatMap(([name, content]) => (EVENTS.test(name) ? [{ name, events: parsed(content) }] : []));
  const mask = maskWithTokens(
    lists.map(({ events }) => events),
    secrets,
  );

  const files: Record<string, Uint8Array> = {};
  // A body is named by its digest, against which a password could be guessed. One that changes gets a new name.
  const digests = new Map<string, string>();
  const renamed = (text: string): string => text.replace(DIGEST, (digest) => digests.get(digest) ?? digest);
  for (const [name, content] of entries.filter(([name]) => name.startsWith('resources/'))) {
    const body = maskedBody(name, Buffer.from(content), mask);
    const [digest] = name.match(DIGEST) ?? [];
    if (digest && !body.equals(content)) digests.set(digest, createHash('sha1').update(body).digest('hex'));
    files[renamed(name)] = body;
  }
  for (const { name, events } of lists) {
    const lines = stepsAndActions(events, errors).map((event) => `${JSON.stringify(maskedEvent(event, mask))}\n`);
    files[name] = Buffer.from(renamed(lines.join('')));
  }
  return zipSync(files);
}
