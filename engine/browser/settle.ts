// Waiting on conditions: until a thing is true, until the page is at rest, or until it is plain that it never will be.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from 'playwright';
import { liveFrames, tryAsk } from './page-calls.js';
import type { Exchange } from './report.js';

export interface Tab {
  readonly page: Page;
  requestsInFlight(): number;
  readonly traffic: readonly Exchange[];
}

export interface Patience {
  /** The longest wait, for a page that stays busy. */
  timeoutMs?: number;
  /** How long a page must have been doing nothing before the wait is given up. */
  quietMs?: number;
}

export const DEFAULT_TIMEOUT_MS = 30_000;
/** Long enough for what cannot be seen coming, such as a message on a socket. */
const DEFAULT_QUIET_MS = 2500;
/** A timer up to this long may be what shows the awaited element. */
const LATE_HORIZON_MS = 10_000;
/** Debounces and transitions end within this; longer timers are toasts and time-outs. */
const SETTLE_HORIZON_MS = 1100;
/** Two frames, in which a framework draws what it has just been told. */
const STILL_MS = 35;
/** A page that animates for ever is taken as settled after this. */
const RESTLESS_MS = 4000;
const POLL_MS = 100;
const CHECK_QUIET_AFTER_MS = 150;

async function isWorking(tab: Tab, sinceMs: number): Promise<boolean> {
  if (tab.requestsInFlight() > 0) return true;
  const frames = liveFrames(tab.page.mainFrame());
  const states = await Promise.all(frames.map((frame) => tryAsk(frame, 'activity', LATE_HORIZON_MS)));
  return states.some((state, index) => (state ? state.pending || state.builtMs < sinceMs : index === 0));
}

/**
 * Calls `probe` whenever the page changes, until it gives a value. Gives undefined once the page has been quiet
 * for a while, so a missing element is noticed in seconds and a late one is still waited for.
 */
export async function until<T>(
  tab: Tab,
  probe: () => Promise<T | undefined>,
  patience: Patience = {},
): Promise<T | undefined> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, quietMs = DEFAULT_QUIET_MS } = patience;
  const start = performance.now();
  let [checked, quietSince] = [start, start];
  for (;;) {
    const value = await probe();
    if (value !== undefined) return value;
    const now = performance.now();
    if (now - start >= timeoutMs) return undefined;
    if (now - checked >= Math.min(CHECK_QUIET_AFTER_MS, quietMs)) {
      if (await isWorking(tab, now - checked)) quietSince = performance.now();
      else if (now - quietSince >= quietMs) return probe();
      checked = now;
    }
    // The floor keeps a page that changes on every frame from taking all the processor.
    await Promise.all([tryAsk(tab.page.mainFrame(), 'nextChange', now - start < 500 ? 20 : POLL_MS), sleep(5)]);
  }
}

/** Resolves when no request or short timer is pending and the document has stopped changing. */
export async function settle(tab: Tab, { timeoutMs = DEFAULT_TIMEOUT_MS }: Patience = {}): Promise<void> {
  const start = performance.now();
  let restlessSince = start;
  while (performance.now() - start < timeoutMs && performance.now() - restlessSince < RESTLESS_MS) {
    const rest = (frame: Frame): Promise<boolean | undefined> =>
      tryAsk(frame, 'rest', SETTLE_HORIZON_MS, STILL_MS, 250);
    const [main, ...others] = await Promise.all(liveFrames(tab.page.mainFrame()).map(rest));
    if (tab.requestsInFlight() > 0) restlessSince = performance.now();
    else if (main && !others.includes(false)) return;
    await sleep(5);
  }
}

/** Whether the last action caused no change and no request, as a click before hydration does. */
export async function wasIgnored(tab: Tab, since: number): Promise<boolean> {
  const isTheActions = ({ type }: Exchange): boolean => /^(document|xhr|fetch)$/.test(type);
  if (tab.traffic.slice(since).some(isTheActions)) return false;
  return (await tryAsk(tab.page.mainFrame(), 'activity', 0))?.changedSinceInput === false;
}
