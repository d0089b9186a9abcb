// A run's traffic as a HAR file that is safe to commit: no cookie, credential header, token or secret.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Lease } from '../browser/pool.js';
import { SetupError } from '../errors.js';
import type { Secrets } from '../secrets/secrets.js';
import type { Setting } from './world.js';

const KEPT_HEADER = /^(content-type|content-disposition|location|access-control-.*)$/;
const TEXTUAL = /^text\/|json|xml|javascript|urlencoded/;
const CREDENTIAL = '[\\w-]*(?:token|secret|passw|session|csrf|xsrf|api_?key|signature)[\\w-]*';
const CREDENTIAL_VALUES = [
  new RegExp(`("${CREDENTIAL}"\\s*:\\s*")(?:[^"\\\\]|\\\\.)+`, 'gi'),
  new RegExp(`((?:^|[?&])${CREDENTIAL}=)[\\w%.~+/=-]+`, 'gi'),
  new RegExp(`(name=["']?${CREDENTIAL}["']?[^<>]{0,200}?(?:value|content)=["'])[^"']+`, 'gi'),
];

/** Stands for every masked value. It reads the same in every encoding, and is a valid TOTP seed. */
export const MASKED = 'MASKEDBYBELAYXYZ';

export function maskRecorded(text: string, secrets: Secrets): string {
  const known = secrets.mask(text).replace(/\[secret:\w+\]/g, MASKED);
  return CREDENTIAL_VALUES.reduce((masked, pattern) => masked.replace(pattern, `$1${MASKED}`), known);
}

export class Recorder {
  private readonly entries: Promise<object>[] = [];

  constructor(private readonly secrets: Secrets) {}

  watch({ context }: Lease): void {
    const mask = (text: string) => maskRecorded(text, this.secrets);
    context.on('response', (response) => {
      const request = response.request();
      const headers = Object.entries(response.headers()).filter(([name]) => KEPT_HEADER.test(name));
      const mimeType = response.headers()['content-type'] ?? '';
      const sent = request.postData();
      if (mimeType.startsWith('text/event-stream')) return;
      const entryWith = (body: Buffer) => ({
        startedDateTime: new Date(request.timing().startTime).toISOString(),
        time: 0,
        request: {
          method: request.method(),
          url: mask(request.url()),
          headers: [],
          // A body that held a credential differs on every run. Left out, it matches any.
          postData:
            sent && mask(sent) === sent ? { mimeType: request.headers()['content-type'], text: sent } : undefined,
        },
        response: {
          status: response.status(),
          headers: headers.map(([name, value]) => ({ name, value: mask(value) })),
          content:
            TEXTUAL.test(mimeType) || !mimeType
              ? { mimeType, text: mask(body.toString()) }
              : { mimeType, text: body.toString('base64'), encoding: 'base64' },
        },
      });
      // A redirect has no body, and Chromium keeps none of a download.
      this.entries.push(
        response
          .body()
          .catch(() => Buffer.alloc(0))
          .then(entryWith),
      );
    });
  }

  async save(path: string, { origins, inputs, expect }: Setting, today: string): Promise<void> {
    const setting = this.secrets.maskAll({ origins, inputs, expect });
    const log = {
      version: '1.2',
      creator: { name: 'Belay', version: '1' },
      _belay: { setting, today },
      entries: await Promise.all(this.entries),
    };
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, `${JSON.stringify({ log }, null, 2)}\n`);
  }
}

/** What was true when it was recorded, so that its inputs and relative dates ask for the same pages. */
export async function readRecording(path: string): Promise<{ setting: Setting; today?: string }> {
  try {
    return JSON.parse(await readFile(path, 'utf8')).log._belay ?? { setting: {} };
  } catch {
    throw new SetupError(`There is no readable recording at ${path}.`, 'Make one with `belay eval --record`.');
  }
}
