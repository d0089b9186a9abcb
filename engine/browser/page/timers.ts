// The page's timers: which are pending, which are polls, and which were seen to change nothing.
import { input, now, resume, resumedRoot, startTimer, wake, wrap } from './causes.js';
import { requestCount } from './requests.js';

export interface Timer {
  /** Its delay and a hash of its code, which are the same on the next visit. */
  kind: string;
  delay: number;
  root: number;
  /** Typing is debounced, and what that changes depends on what was typed. */
  afterKeys: boolean;
  isPoll: boolean;
  /** Set if the pointer's arrival started it, as it does a tooltip's. */
  hoveredAt?: number;
}

/** A timer that has fired this often since the last action is a poll, which never ends. */
const POLL_AFTER_FIRINGS = 2;
/** Shorter timers cost less to wait for than to study, and longer ones are not waited for. */
const STUDIED_MS = { from: 30, to: 1100 };
/** In which a framework draws what a timer has told it. */
const DRAWING_MS = 60;

const timers = new Map<number, Timer>();
const firings = new Map<string, { count: number; at: number }>();
const verdicts = new Map<string, boolean>();
let [studying, started] = [0, 0];
let pressedAt = -1;

function kindOf(delay: number, handler: unknown): string {
  const source = Function.prototype.toString.call(handler).slice(0, 200);
  let hash = 0;
  for (let at = 0; at < source.length; at++) hash = (Math.imul(hash, 31) + source.charCodeAt(at)) >>> 0;
  return `timer ${delay} ${hash.toString(36)}`;
}

function firingsSinceInput(kind: string): number {
  const fired = firings.get(kind);
  return fired && fired.at >= input.at ? fired.count : 0;
}

/** Only while a skill is being captured, because reading the page's text around every timer is slow. */
function study({ kind, delay, afterKeys, isPoll }: Timer): (() => void) | undefined {
  if (!Reflect.has(window, '__belayStudies') || isPoll || delay < STUDIED_MS.from || delay > STUDIED_MS.to) return;
  const shown = (): string =>
    [
      location.href,
      document.body?.innerText,
      ...[...document.querySelectorAll('input')].map((one) => one.value + one.disabled),
    ].join();
  const [before, requests, others] = [shown(), requestCount(), started];
  studying += 1;
  return () => {
    const goesOn = started > others;
    startTimer(() => {
      const isIdle = !afterKeys && !goesOn && requestCount() === requests && shown() === before;
      verdicts.set(kind, isIdle && verdicts.get(kind) !== false);
      studying -= 1;
      wake();
    }, DRAWING_MS);
  };
}

export function watchTimers(): void {
  addEventListener(
    'pointerdown',
    () => {
      pressedAt = now();
    },
    true,
  );
  wrap(window, 'setTimeout', (call, [handler, wait, ...rest]) => {
    if (typeof handler !== 'function') return call(handler, wait, ...rest);
    const delay = Number(wait) || 0;
    const kind = kindOf(delay, handler);
    const root = resumedRoot() ?? now();
    const isPoll = firingsSinceInput(kind) >= POLL_AFTER_FIRINGS || (root < input.at && firings.has(kind));
    const hoveredAt = /^(mouse|pointer)(over|enter)$/.test(window.event?.type ?? '') ? now() : undefined;
    const timer = { kind, delay, root, isPoll, hoveredAt, afterKeys: input.byKeys && root >= input.at };
    const fire = (...args: unknown[]): unknown => {
      firings.set(kind, { count: firingsSinceInput(kind) + 1, at: now() });
      if (timers.delete(id)) wake();
      resume(root);
      const judge = study(timer);
      try {
        return Reflect.apply(handler, window, args);
      } finally {
        judge?.();
      }
    };
    const id = call(fire, wait, ...rest) as number;
    if (!isPoll) timers.set(id, timer);
    if (delay >= STUDIED_MS.from) started += 1;
    return id;
  });
  wrap(window, 'setInterval', (call, [handler, ...rest]) => {
    if (typeof handler !== 'function') return call(handler, ...rest);
    const root = resumedRoot() ?? now();
    const fire = (...args: unknown[]): unknown => {
      resume(root);
      return Reflect.apply(handler, window, args);
    };
    return call(fire, ...rest);
  });
  for (const clear of ['clearTimeout', 'clearInterval'] as const) {
    wrap(window, clear, (call, [id]) => {
      timers.delete(id as number);
      return call(id);
    });
  }
}

/** Leaves out the kinds that are `ignored`, unless typing started them, and the tooltip of what was then clicked. */
export function pendingTimers(horizonMs: number, ignored: string[]): Timer[] {
  return [...timers.values()].filter(
    ({ delay, kind, afterKeys, hoveredAt = Number.POSITIVE_INFINITY }) =>
      delay <= horizonMs && hoveredAt > pressedAt && (afterKeys || !ignored.includes(kind)),
  );
}

export function isStudying(): boolean {
  return studying > 0;
}

/** For each kind of timer that was studied, whether it never changed the page's text or made a request. */
export function timerVerdicts(): [kind: string, isIdle: boolean][] {
  return [...verdicts];
}
