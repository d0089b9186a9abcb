// Sites limit logins and page loads, and a heal makes many of both. A step that is told to wait does so, once.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from './session.js';

/** Limits are commonly per minute. A longer wait is reported as an outage. */
const LONGEST_WAIT_MS = 90_000;

/**
 * Only these can be done again to the same end. A second click on "Next page" or on a column's header would lead
 * somewhere else, and the run would read the wrong rows.
 */
export type Repeatable = 'address' | 'login';

/** True after waiting, if a request since that place in the traffic was answered with 429 and a `Retry-After`. */
export async function waitOutRateLimit(session: Session, since: number, kind: Repeatable): Promise<boolean> {
  const refused = session.traffic
    .slice(since)
    .findLast(
      ({ status, type, method }) =>
        status === 429 && (kind === 'address' ? type === 'document' : type !== 'document' && method === 'POST'),
    );
  const waitMs = refused?.retryAfterMs;
  if (waitMs === undefined || waitMs > LONGEST_WAIT_MS) return false;
  session.warn(`The site answered 429, so the run waited ${Math.ceil(waitMs / 1000)} s as it asked.`);
  await sleep(waitMs, undefined, { signal: session.options.signal });
  session.rateLimitedMs += waitMs;
  return true;
}
