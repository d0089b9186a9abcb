// Finds the one element that a target names, through frames.

import type { ElementHandle, Frame, Page } from 'playwright';
import { describeTarget } from '../skill/describe-target.js';
import type { Target } from '../skill/target.js';
import { withFound } from './locators.js';
import type { LookOptions, Match } from './page/api.js';
import { ask, closedItself, handleOf, liveFrames, tryAsk, wasInterrupted } from './page-calls.js';
import { type Patience, type Tab, until } from './settle.js';
import { StepFailure } from './step-failure.js';

export type { ElementFacts } from './page/facts.js';
export { PAGE_SCRIPT_PATH } from './page-calls.js';

export interface Found extends Match {
  frame: Frame;
}

export interface Located extends Found {
  handle: ElementHandle<Element>;
}

/** An element that has a `spot`, and for which no handle was made. */
export type Spotted = Found & Required<Pick<Match, 'spot'>>;

/** How long a step waits for the debounce or request that the step before it started. */
const STEP_PATIENCE_MS = 3000;

/** The frame in which a target is to be looked for, if it is there yet. */
export async function frameOf(page: Page, target: Target): Promise<Frame | undefined> {
  if (!target.frame) return page.mainFrame();
  const frame = await (await locate(page, target.frame))?.handle.contentFrame();
  return frame && frame.url() !== '' ? frame : undefined;
}

async function focusedFrame(page: Page): Promise<Frame> {
  let frame = page.mainFrame();
  while (liveFrames(frame).length > 1) {
    await ask(frame, 'look', undefined, {});
    const inner = await (await handleOf(frame))?.contentFrame();
    if (!inner) break;
    frame = inner;
  }
  return frame;
}

async function look(
  page: Page,
  target: Target | undefined,
  options: LookOptions,
  thorough: boolean,
): Promise<Located | Spotted | number | 'busy'> {
  try {
    const frame = target ? await frameOf(page, target) : await focusedFrame(page);
    if (!frame) return 0;
    let seen = await ask(frame, 'look', target && (await withFound(frame, target)), options);
    if (thorough && target && seen !== 'busy' && seen.count === 0)
      seen = await ask(frame, 'look', await withFound(frame, target, true), options);
    if (seen === 'busy') return seen;
    if (seen.sighting?.spot) return { ...seen.sighting, frame, spot: seen.sighting.spot };
    const handle = seen.sighting && (await handleOf(frame));
    if (seen.sighting && handle) return { ...seen.sighting, frame, handle };
    return seen.count > 1 ? seen.count : 0;
  } catch (error) {
    if (wasInterrupted(error) || closedItself(page, error)) return 0;
    throw error;
  }
}

/** One look, with no waiting. Undefined unless exactly one visible element matches. */
export async function locate(page: Page, target: Target, options: LookOptions = {}): Promise<Located | undefined> {
  const found = await look(page, target, options, true);
  return typeof found === 'object' && 'handle' in found ? found : undefined;
}

/** The frame of a target and the ids of the visible elements that it names. Unless `thorough`, none may be a miss. */
export async function findAll(
  page: Page,
  target: Target,
  thorough = true,
): Promise<{ frame?: Frame; ids: number[] | undefined }> {
  const frame = await frameOf(page, target);
  if (!frame) return { ids: [] };
  const ids = await tryAsk(frame, 'find', await withFound(frame, target));
  return {
    frame,
    ids: thorough && ids?.length === 0 ? await tryAsk(frame, 'find', await withFound(frame, target, true)) : ids,
  };
}

/** How many visible elements match; undefined while the page is between documents. */
export async function countOf(page: Page, target: Target, thorough = true): Promise<number | undefined> {
  return (await findAll(page, target, thorough)).ids?.length;
}

/** Waits for the target, or with none for the focused element, to be there and ready. Throws once it will not be. */
export function waitForTarget(
  tab: Tab,
  target: Target | undefined,
  options?: LookOptions & Patience & { wantsSpot?: undefined },
): Promise<Located>;
export function waitForTarget(
  tab: Tab,
  target: Target | undefined,
  options: LookOptions & Patience,
): Promise<Located | Spotted>;
export async function waitForTarget(
  tab: Tab,
  target: Target | undefined,
  options: LookOptions & Patience = {},
): Promise<Located | Spotted> {
  const patientUntil = performance.now() + STEP_PATIENCE_MS;
  let last: Found | number = 0;
  const located = await until(
    tab,
    async (thorough) => {
      const patient = !!options.toAct && performance.now() < patientUntil;
      const found = await look(tab.page, target, { ...options, patient, ignored: tab.ignored }, thorough);
      if (found === 'busy') return undefined;
      last = found;
      return typeof found === 'object' && !found.obstacle ? found : undefined;
    },
    options,
  );
  if (located) return located;
  const what = target ? describeTarget(target) : 'the focused element';
  if (typeof last === 'object')
    throw new StepFailure('not-actionable', `The target, ${what}, ${(last as Found).obstacle}.`);
  if (last > 1) throw new StepFailure('target-ambiguous', `${last} elements match ${what}.`);
  throw new StepFailure('target-missing', `Nothing on the page matches ${what}.`);
}
