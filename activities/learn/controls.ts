// What a person can do to a loop while it runs. It goes through the store, so it reaches a loop on any server,
// a one-off command's included, and reaches a doer in the middle of its attempt.
import type { Store } from '../../engine/store/store.js';
import type { Progress } from '../../workflows/learn/messages.js';

const WEEK_MS = 7 * 86_400_000;

export async function addHint({ flags }: Store, id: string, hint: string): Promise<void> {
  await flags.set(`learning-hint/${id}/${Date.now()}-${crypto.randomUUID()}`, hint, { ttlMs: WEEK_MS });
}

/** Oldest first. */
export async function hintsFor({ flags }: Store, id: string): Promise<string[]> {
  const hints = await flags.list<string>(`learning-hint/${id}/`);
  return [...hints].sort(([a], [b]) => a.localeCompare(b)).map(([, hint]) => hint);
}

export function requestCancel({ flags }: Store, id: string): Promise<void> {
  return flags.set(`learning-cancel/${id}`, true, { ttlMs: WEEK_MS });
}

export async function isCancelRequested({ flags }: Store, id: string): Promise<boolean> {
  return (await flags.get(`learning-cancel/${id}`)) === true;
}

export function keptProgress({ flags }: Store, skill: string): Promise<Progress | undefined> {
  return flags.get(`learning-progress/${skill}`);
}

/** With nothing to keep, forgets what was kept. */
export function keepProgress({ flags }: Store, skill: string, progress: Progress | undefined): Promise<void> {
  const name = `learning-progress/${skill}`;
  return progress ? flags.set(name, progress, { ttlMs: WEEK_MS }) : flags.delete(name);
}
