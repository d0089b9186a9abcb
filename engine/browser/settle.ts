// Waiting on conditions: until a thing is true, until the page is at rest, or until it is plain that it never will be.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright';
import { liveFrames, tryAsk } from './page-calls.js';
import type { Exchange } from './report.js';

export interface Tab {
  readonly page: Page;
  /** With `known`, only those that the page's script does not account for. */
  requestsInFlight(known?: string[]): number;
  /** Timers and requests that the skill is known not to depend on. */
  readonly ignored?: string[];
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
/** Two frames, in which a framework draws what it has just been told. */
export const STILL_MS = 35;
/** A page that animates for ever is taken as settled after this. */
const RESTLESS_MS = 4000;
/** A wait this short is a trial, in which an answer over a stream is not waited for. */
export const TRIAL_QUIET_MS = 200;
/** Asking Playwright costs more than the page script's own look, so it is asked only of a target that stays missing. */
const THOROUGH_EVERY_MS = 400;
const POLL_MS = 100;
const CHECK_QUIET_AFTER_MS = 150;

/** `fetching` may go on for the step's whole limit. Timers and redrawing may go on for ever, and bring nothing. */
async function workOf(tab: Tab, sinceMs: number, streams: boolean): Promise<'fetching' | 'stirring' | undefined> {
  const frames = liveFrames(tab.page.mainFrame());
  const states = await Promise.all(frames.map((frame) => tryAsk(frame, 'activity', LATE_HORIZON_MS, tab.ignored)));
  const known = states.flatMap((state) => state?.known ?? []);
  if (!states[0] || tab.requestsInFlight(known) > 0 || states.some((state) => state?.isFetching)) return 'fetching';
  return states.some((state) => state && (state.pending || state.builtMs < sinceMs || (streams && state.mayStream)))
    ? 'stirring'
    : undefined;
}

/**
 * Calls `probe` whenever the page changes, until it gives a value. Gives undefined once the page has been quiet
 * for a while, so a missing element is noticed in seconds and a late one is still waited for.
 */
export async function until<T>(
  tab: Tab,
  probe: (thorough: boolean) => Promise<T | undefined>,
  patience: Patience = {},
): Promise<T | undefined> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, quietMs = DEFAULT_QUIET_MS } = patience;
  const start = performance.now();
  let [checked, quietSince, asked, fetched] = [start, start, start, start];
  for (;;) {
    const thorough = performance.now() - asked >= THOROUGH_EVERY_MS;
    const value = await probe(thorough);
    if (thorough) asked = performance.now();
    if (value !== undefined) return value;
    const now = performance.now();
    if (now - start >= timeoutMs) return probe(true);
    if (now - checked >= Math.min(CHECK_QUIET_AFTER_MS, quietMs)) {
      const work = await workOf(tab, now - checked, quietMs > TRIAL_QUIET_MS);
      if (work === 'fetching') fetched = now;
      if (work && now - fetched < LATE_HORIZON_MS) quietSince = performance.now();
      else if (now - quietSince >= quietMs) return probe(true);
      checked = now;
    }
    // The floor keeps a page that changes on every frame from taking all the processor.
    await Promise.all([tryAsk(tab.page.mainFrame(), 'nextChange', now - start < 500 ? 20 : POLL_MS), sleep(5)]);
  }
}

/** Resolves when nothing that the last action started is pending, and the document has stopped changing. */
export async function settle(tab: Tab, { timeoutMs = DEFAULT_TIMEOUT_MS }: Patience = {}): Promise<void> {
  const start = performance.now();
  let restlessSince = start;
  while (performance.now() - start < timeoutMs && performance.now() - restlessSince < RESTLESS_MS) {
    const frames = liveFrames(tab.page.mainFrame());
    const states = await Promise.all(frames.map((frame) => tryAsk(frame, 'rest', STILL_MS, 250, tab.ignored)));
    const isLoading = tab.requestsInFlight(states.flatMap((state) => state?.known ?? [])) > 0;
    if (isLoading || states.some((state) => state?.awaitsReply)) restlessSince = performance.now();
    else if (states[0] && states.every((state) => !state || (!state.pending && state.stillMs >= STILL_MS))) return;
    await sleep(5);
  }
}

/** Whether the last action caused no change and no request, as a click before hydration does. */
export async function wasIgnored(tab: Tab, since: number): Promise<boolean> {
  const isTheActions = ({ type, background }: Exchange): boolean => !background && /^(document|xhr|fetch)$/.test(type);
  if (tab.traffic.slice(since).some(isTheActions)) return false;
  return (await tryAsk(tab.page.mainFrame(), 'activity', 0))?.changedSinceInput === false;
}
