// A click by the mouse alone. Playwright's own click first loads two large scripts into each new document, which is slow
// on an application with many pages.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Spotted } from '../browser/locate.js';
import { tryAsk } from '../browser/page-calls.js';
import { poll } from '../browser/poll.js';
import type { Tab } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Step } from '../skill/playbook.js';

/** How long the browser may take to report a navigation that the page has begun. */
const REPORT_MS = 1000;

/** An effect gets all of Playwright's checks. */
export function mayClickQuickly(step: Step): boolean {
  return step.action === 'click' && !step.at && !step.effect;
}

/** Like Playwright's, it waits until a navigation that it began has reached its page, or has ended without one. */
export async function clickQuickly(tab: Tab, { frame, spot }: Spotted, timeoutMs: number): Promise<undefined> {
  const since = tab.traffic.length;
  async function click(): Promise<true> {
    await tab.page.mouse.click(spot.x, spot.y);
    const result = await tryAsk(frame, 'afterClick');
    if (result === 'missed') throw new Error('The element is not attached where it was found.');
    if (result !== 'leaving') return true;
    await poll(() => tab.traffic.slice(since).some(({ type }) => type === 'document'), {
      limitMs: REPORT_MS,
      everyMs: 2,
    });
    // Chromium holds every call to a page back while that page is navigating.
    await tryAsk(frame, 'nextChange', 0);
    return true;
  }
  const timer = new AbortController();
  const late = sleep(timeoutMs, false, { signal: timer.signal });
  const isDone = await Promise.race([click(), late]).finally(() => timer.abort());
  if (!isDone) throw new StepFailure('not-actionable', `Timeout ${timeoutMs}ms exceeded.`);
}
