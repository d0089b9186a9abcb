// A loop's progress is kept in the store, so that `belay learn --resume` can carry on after its workflow is gone.
import ms from 'ms';
import type { Store } from '../../engine/store/store.js';
import type { Progress } from '../../workflows/learn/messages.js';

const WEEK_MS = ms('7d');

export function keptProgress({ flags }: Store, skill: string): Promise<Progress | undefined> {
  return flags.get(`learning-progress/${skill}`);
}

/** `undefined` deletes it. */
export function keepProgress({ flags }: Store, skill: string, progress: Progress | undefined): Promise<void> {
  const name = `learning-progress/${skill}`;
  return progress ? flags.set(name, progress, { ttlMs: WEEK_MS }) : flags.delete(name);
}
