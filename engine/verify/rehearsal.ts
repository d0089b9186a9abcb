// Shows what a control would send, without sending it: the browser is cut off from the network, and the control is used.

import { isTelemetry } from '../anchors/telemetry.js';
import { liveFrames, tryAsk } from '../browser/page-calls.js';
import { settle, until } from '../browser/settle.js';
import { judgeRequest } from '../guards/gate.js';
import { isHousekeeping, type Write } from '../guards/housekeeping.js';
import { runStep } from '../replay/interpreter.js';
import type { Session } from '../replay/session.js';
import type { Step } from '../skill/playbook.js';

export interface Rehearsal {
  /** The requests that would have changed something. */
  writes: Write[];
  /** The addresses of pages and data that it would only have asked for. */
  reads: string[];
  /** It sent a message on a socket or to a worker, whose meaning nobody can tell. */
  messaged: boolean;
}

/** A page with no timer pending gets this long to send something. */
const QUIET_MS = 300;
/** Longer than the time that a page leaves for "Undo" before it sends. */
const LIMIT_MS = 11_000;

/** How long a page may take over the requests that follow its first. */
const REST_MS = 2000;
const AGREED = { json: {}, headers: { 'access-control-allow-origin': '*' } };

/**
 * The session can do nothing more afterwards. There is no rehearsal where the cut cannot be guaranteed. With `toEnd`,
 * each write gets an empty reply, so that a page which first saves the cart goes on to send the order.
 */
export async function rehearse(session: Session, step: Step, { toEnd = false } = {}): Promise<Rehearsal | undefined> {
  if (!session.lease.isolate) return undefined;
  session.lease.isolate();
  const seen: Rehearsal = { writes: [], reads: [], messaged: false };
  await session.context.route(/^https?:/, async (route) => {
    const request = route.request();
    const [method, url, navigates] = [request.method(), request.url(), request.isNavigationRequest()];
    const write = { method, url, body: request.postData() ?? undefined, navigates };
    if (judgeRequest(write) === 'read') {
      if (/^(document|xhr|fetch)$/.test(request.resourceType()) && !(await session.isUnprompted(request)))
        seen.reads.push(url);
    } else if (!isTelemetry(new URL(url).pathname) && !isHousekeeping(write, undefined, session.typed)) {
      seen.writes.push(write);
    }
    const reply = navigates ? { status: 204 } : toEnd && seen.writes.includes(write) && AGREED;
    await (reply ? route.fulfill(reply) : route.abort('blockedbyclient')).catch(() => undefined);
  });

  const { failure, withheld } = await runStep(
    session,
    { ...step, effect: undefined, expect: undefined },
    { anchor: undefined, rehearsing: true },
  );
  if (failure || withheld) return undefined;
  const hasSent = async (): Promise<true | undefined> => {
    const frames = liveFrames(session.page.mainFrame());
    seen.messaged = (await Promise.all(frames.map((frame) => tryAsk(frame, 'hasMessaged')))).includes(true);
    return seen.messaged || seen.writes.length > 0 || undefined;
  };
  await until(session, hasSent, { quietMs: QUIET_MS, timeoutMs: LIMIT_MS });
  if (toEnd) await settle(session, { timeoutMs: REST_MS });
  return seen;
}
