// A browser that a person drives. It may go anywhere, and no guard applies.

import type { Page } from 'playwright';
import { messageOf, UsageError } from '../errors.js';
import { accessOf } from '../skill/access-of.js';
import { type Access, ambientAccess } from './access.js';
import { adviceOn } from './access-advice.js';
import { ANYWHERE } from './origins.js';
import type { BrowserPool, Lease } from './pool.js';

export interface HandOptions {
  /** Ends the wait for the person. */
  signal?: AbortSignal;
  /** Called once the first page is ready for them. */
  onOpen?: (page: Page) => void;
}

export async function withWindow<T>(
  pool: BrowserPool,
  work: (lease: Lease) => Promise<T>,
  access: Access = ambientAccess(process.env),
): Promise<T> {
  const lease = await pool.acquire();
  try {
    await lease.allow(ANYWHERE);
    await lease.useAccess(access);
    return await work(lease);
  } finally {
    lease.release();
  }
}

export async function show(
  page: Page,
  url: string,
  { onOpen }: HandOptions,
  explain = (error: string): string | undefined => adviceOn(accessOf({}), url, error)?.message,
): Promise<void> {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError(`"${url}" is not a web address. Write it as https://host/path.`);
  }
  await page.goto(url, { waitUntil: 'domcontentloaded' }).catch((error) => {
    const cause = /net::\w+/.exec(messageOf(error))?.[0] ?? 'no answer';
    throw new Error(`${url} could not be opened: ${cause}. ${explain(cause) ?? ''}`.trim());
  });
  onOpen?.(page);
}

export function isLeft({ context }: Lease, { signal }: HandOptions): boolean {
  return signal?.aborted === true || context.pages().length === 0 || !context.browser()?.isConnected();
}
