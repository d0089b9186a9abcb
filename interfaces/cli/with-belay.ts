import type { Belay, ConnectOptions } from '../client/types.js';
import { progress } from './output.js';

/** Gives a command the library for the current repository, and closes it whatever happens. */
export async function withBelay<T>(work: (belay: Belay) => Promise<T>, options: ConnectOptions = {}): Promise<T> {
  const { connect } = await import('../client/belay.js');
  const belay = await connect({ onProgress: progress, requireWorker: true, ...options });
  try {
    return await work(belay);
  } finally {
    await belay.close();
  }
}
