import { setTimeout as pause } from 'node:timers/promises';

/** Asks until the answer is truthy or time is up, and returns the last answer. For conditions that raise no event. */
export async function poll<T>(
  ask: () => T | Promise<T>,
  { limitMs, everyMs = 10, signal }: { limitMs: number; everyMs?: number; signal?: AbortSignal },
): Promise<T> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    const answer = await ask();
    if (answer || performance.now() >= deadline) return answer;
    await pause(everyMs, undefined, { signal });
  }
}
