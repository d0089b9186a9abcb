// Watches what the page is still doing (timers, requests, changes) and who listens, so that waits end on conditions.
import { input, now, wake, wrap } from './causes.js';
import { isElement, rememberRoot } from './dom.js';
import type { Call } from './requests.js';
import { forgetPrompted, isBackground, knownAddresses, pendingCalls, streaming, watchRequests } from './requests.js';
import { isStudying, pendingTimers, watchTimers } from './timers.js';

export interface Activity {
  /** A timer or request that the page started has yet to finish. */
  pending: boolean;
  /** Of those, a request. */
  awaitsReply: boolean;
  /** Milliseconds since anything in the document changed. */
  stillMs: number;
  /** Milliseconds since an element was added or removed. Blinking cursors and clocks do not count. */
  builtMs: number;
  changedSinceInput: boolean;
  /** The last action asked something, and a stream that could answer is open. */
  mayStream: boolean;
  /** Addresses whose requests `pending` accounts for. */
  known: string[];
}

export interface Waiting {
  /** Leaves out the timers that began before the last action. */
  sinceInput?: boolean;
  /** Kinds of timer, and requests as "METHOD /path", that the skill is known not to depend on. */
  ignored?: string[];
}

/** A request that stays open this long is a stream or a long poll. */
export const STREAM_AFTER_MS = 10_000;
/** What a page asks for as it loads may be a long poll, and a step that needs its answer waits for its own target. */
const LOADING_MS = 3000;
/** Many frames, because a busy machine skips some. */
const MOVING_MS = 300;

const listeners = new WeakMap<EventTarget, Set<string>>();
const at = { change: 0, built: 0, moved: Number.NEGATIVE_INFINITY };
let changes = 0;
let textBefore = '';

function noteChanges(records: MutationRecord[]): void {
  if (records.length === 0) return;
  changes += 1;
  at.change = now();
  if (records.some(({ attributeName }) => attributeName === 'style')) at.moved = at.change;
  if (records.some((record) => [...record.addedNodes, ...record.removedNodes].some(isElement))) at.built = at.change;
  wake();
}

const observer = new MutationObserver(noteChanges);

function observe(root: Node): void {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export function watch(): void {
  observe(document);
  watchTimers();
  watchRequests();
  wrap(Element.prototype, 'attachShadow', (call, args, self) => {
    const root = call(...args) as ShadowRoot;
    rememberRoot(self as Element, root);
    observe(root);
    return root;
  });
  wrap(EventTarget.prototype, 'addEventListener', (call, args, self) => {
    if (self instanceof Element) listeners.set(self, (listeners.get(self) ?? new Set<string>()).add(String(args[0])));
    return call(...args);
  });
}

/** Called just before Belay acts: what starts after this is the action's doing. */
export function noteInput(byKeys: boolean): void {
  noteChanges(observer.takeRecords());
  textBefore = document.body?.textContent ?? '';
  // The page's clock is coarse, so what happened just before must not have the same time.
  Object.assign(input, { at: now(), byKeys });
  at.change = Math.min(at.change, input.at - 1);
  at.built = Math.min(at.built, input.at - 1);
  forgetPrompted();
}

export function textBeforeInput(): string {
  return textBefore;
}

export function listensFor(element: Element, ...types: string[]): boolean {
  const heard = listeners.get(element);
  return types.some((type) => heard?.has(type) || Reflect.get(element, `on${type}`));
}

export function builtSinceInput(): boolean {
  noteChanges(observer.takeRecords());
  return at.built >= input.at;
}

/** Scripts animate by rewriting a style on every frame. */
export function isMoving(): boolean {
  return now() - at.moved < MOVING_MS || document.getAnimations().length > 0;
}

export function changeCount(): number {
  return changes;
}

/** Timers longer than `horizonMs` are not waited for, nor are requests that the last action did not cause. */
export function activity(horizonMs: number, { sinceInput = false, ignored = [] }: Waiting = {}): Activity {
  const time = now();
  const isAwaited = (call: Call): boolean =>
    !isBackground(call, ignored) &&
    call.root >= input.at &&
    time - call.root < (input.at > 0 && call.repeats === 0 ? STREAM_AFTER_MS : LOADING_MS);
  const { isOpen, asked } = streaming(ignored);
  const awaitsReply = pendingCalls().some(isAwaited);
  return {
    awaitsReply,
    pending:
      document.readyState === 'loading' ||
      isStudying() ||
      pendingTimers(horizonMs, ignored).some(({ root }) => !sinceInput || root >= input.at) ||
      awaitsReply,
    stillMs: time - at.change,
    builtMs: time - at.built,
    changedSinceInput: at.change >= input.at,
    mayStream: isOpen && asked && time - input.at < STREAM_AFTER_MS,
    known: knownAddresses(),
  };
}

/** A request that may yet bring what a step waits for, however slow it is. */
export function isFetching(ignored: string[]): boolean {
  return pendingCalls().some(
    (call) =>
      !isBackground(call, ignored) &&
      ((call.root >= input.at && call.repeats === 0) || now() - call.root < STREAM_AFTER_MS),
  );
}
