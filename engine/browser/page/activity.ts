// Watches what the page is still doing (timers, requests, changes) and who listens, so that waits end on conditions.
import { isElement, rememberRoot } from './dom.js';

export interface Activity {
  /** A timer or request that the page started has yet to finish. */
  pending: boolean;
  /** Milliseconds since anything in the document changed. */
  stillMs: number;
  /** Milliseconds since an element was added or removed. Blinking cursors and clocks do not count. */
  builtMs: number;
  changedSinceInput: boolean;
}

/** A timer that has fired this often since the last input is a poll, which never ends. */
const POLL_AFTER_FIRINGS = 2;
/** A request that stays open this long is a stream or a long poll. */
const STREAM_AFTER_MS = 10_000;
/** Many frames, because a busy machine skips some. */
const MOVING_MS = 300;

const listeners = new WeakMap<EventTarget, Set<string>>();
const timers = new Map<number, { delay: number; started: number }>();
const requests = new Set<{ started: number }>();
const firings = new Map<string, number>();
const waiters = new Set<() => void>();
const startTimer = window.setTimeout.bind(window);
const now = performance.now.bind(performance);
const at = { input: 0, change: 0, built: 0, moved: Number.NEGATIVE_INFINITY };
let changes = 0;

function wake(): void {
  for (const waiter of waiters) waiter();
  waiters.clear();
}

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

/** A proxy keeps the name, length and source of the function that it wraps. */
function wrap<T extends object, K extends keyof T>(
  owner: T,
  key: K,
  around: (call: (...args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown,
): void {
  owner[key] = new Proxy(owner[key] as T[K] & (() => unknown), {
    apply: (original, self, args) => around((...given) => Reflect.apply(original, self, given), args, self),
  });
}

function watchTimers(): void {
  wrap(window, 'setTimeout', (call, [handler, wait, ...rest]) => {
    if (typeof handler !== 'function') return call(handler, wait, ...rest);
    const delay = Number(wait) || 0;
    const kind = `${delay} ${Function.prototype.toString.call(handler).slice(0, 80)}`;
    const id = call(
      (...args: unknown[]) => {
        firings.set(kind, (firings.get(kind) ?? 0) + 1);
        if (timers.delete(id)) wake();
        return Reflect.apply(handler, window, args);
      },
      wait,
      ...rest,
    ) as number;
    if ((firings.get(kind) ?? 0) < POLL_AFTER_FIRINGS) timers.set(id, { delay, started: now() });
    return id;
  });
  for (const clear of ['clearTimeout', 'clearInterval'] as const) {
    wrap(window, clear, (call, [id]) => {
      timers.delete(id as number);
      return call(id);
    });
  }
}

function trackRequest(): () => void {
  const request = { started: now() };
  requests.add(request);
  // The page's own handlers run first, so that what they start is seen before this ends.
  return () => void startTimer(() => requests.delete(request) && wake());
}

function watchRequests(): void {
  const untilSettled = (call: (...args: unknown[]) => unknown, args: unknown[]): unknown =>
    (call(...args) as Promise<unknown>).finally(trackRequest());
  wrap(window, 'fetch', untilSettled);
  wrap(Response.prototype, 'json', untilSettled);
  wrap(Response.prototype, 'text', untilSettled);
  wrap(XMLHttpRequest.prototype, 'send', (call, args, self) => {
    const request = self as XMLHttpRequest;
    const done = trackRequest();
    request.addEventListener('loadend', done);
    try {
      return call(...args);
    } finally {
      if (request.readyState !== XMLHttpRequest.OPENED) done();
    }
  });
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
export function noteInput(): void {
  noteChanges(observer.takeRecords());
  at.input = now() + Number.EPSILON;
  firings.clear();
}

export function listensFor(element: Element, ...types: string[]): boolean {
  const heard = listeners.get(element);
  return types.some((type) => heard?.has(type) || Reflect.get(element, `on${type}`));
}

export function builtSinceInput(): boolean {
  noteChanges(observer.takeRecords());
  return at.built >= at.input;
}

/** Scripts animate by rewriting a style on every frame. */
export function isMoving(): boolean {
  return now() - at.moved < MOVING_MS || document.getAnimations().length > 0;
}

export function changeCount(): number {
  return changes;
}

/** Timers longer than `horizonMs` are not waited for, nor, with `sinceInput`, what started before the last action. */
export function activity(horizonMs: number, sinceInput = false): Activity {
  const time = now();
  const from = sinceInput ? at.input : 0;
  return {
    pending:
      document.readyState === 'loading' ||
      [...timers.values()].some(({ delay, started }) => delay <= horizonMs && started >= from) ||
      [...requests].some(({ started }) => started >= from && time - started < STREAM_AFTER_MS),
    stillMs: time - at.change,
    builtMs: time - at.built,
    changedSinceInput: at.change >= at.input,
  };
}

/** Resolves when the page changes, a timer or request ends, or `limitMs` has passed. */
export function nextChange(limitMs: number): Promise<void> {
  return new Promise((resolve) => {
    waiters.add(resolve);
    startTimer(resolve, limitMs);
  });
}
