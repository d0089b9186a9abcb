// When the work that is running now was set off. A timer or request that the last action caused may bring its answer;
// one that goes back to before the action is the page's own business.

export const startTimer = window.setTimeout.bind(window);
export const now = performance.now.bind(performance);

/** Code that awaits a timer goes on within this many turns of the microtask queue. */
const MICROTASK_TURNS = 12;
const USER_EVENT = /^(click|dblclick|submit|change|input|key|mouse|pointer)/;

/** The last action on this document. `at` is 0 until there is one. */
export const input = { at: 0, byKeys: false };

const waiters = new Set<() => void>();
let resumed: { root: number } | undefined;

/** The rest of this task continues what began at `root`. */
export function resume(root: number): void {
  const mine = { root };
  resumed = mine;
  const turn = (left: number): void => {
    if (resumed !== mine) return;
    if (left > 0) queueMicrotask(() => turn(left - 1));
    else resumed = undefined;
  };
  turn(MICROTASK_TURNS);
}

/** When the chain of timers that led here began, if one did. */
export function resumedRoot(): number | undefined {
  return resumed?.root;
}

export function isInUserEvent(): boolean {
  return USER_EVENT.test(window.event?.type ?? '');
}

export function wake(): void {
  for (const waiter of waiters) waiter();
  waiters.clear();
}

/** Resolves when the page changes, a timer or request ends, or `limitMs` has passed. */
export function nextChange(limitMs: number): Promise<void> {
  return new Promise((resolve) => {
    waiters.add(resolve);
    startTimer(resolve, limitMs);
  });
}

/** A proxy keeps the name, length and source of the function that it wraps. */
export function wrap<T extends object, K extends keyof T>(
  owner: T,
  key: K,
  around: (call: (...args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown,
): void {
  owner[key] = new Proxy(owner[key] as T[K] & (() => unknown), {
    apply: (original, self, args) => around((...given) => Reflect.apply(original, self, given), args, self),
  });
}
