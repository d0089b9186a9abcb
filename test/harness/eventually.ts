import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `look` returns something truthy, and returns it. `what` completes "Gave up waiting for". */
export async function eventually<T>(
  what: string,
  look: () => T | Promise<T>,
  limitMs = 120_000,
  everyMs = 100,
): Promise<Exclude<T, undefined | null | false>> {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const found = await look();
    if (found) return found as Exclude<T, undefined | null | false>;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(everyMs);
  }
}
