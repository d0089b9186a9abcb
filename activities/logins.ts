import { randomUUID } from 'node:crypto';
import type { LoginVault } from '../engine/browser/environment.js';
import type { Store } from '../engine/store/store.js';
import { FLAGS } from './flags.js';

/** Saved logins, shared by every worker that shares the store. */
export function loginVault({ flags, leases }: Store): LoginVault {
  return {
    get: (account) => flags.get(FLAGS.login + account),
    put: (account, sealed) => flags.set(FLAGS.login + account, sealed),
    paused: (account) => flags.get(FLAGS.pausedAccount + account),
    pause: (account, reason) => flags.set(FLAGS.pausedAccount + account, reason),
    async lease(account, ttlMs) {
      const [name, holder] = [`login/${account}`, randomUUID()];
      return (await leases.acquire(name, holder, { ttlMs })) ? () => leases.release(name, holder) : undefined;
    },
  };
}
