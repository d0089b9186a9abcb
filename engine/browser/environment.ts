import type { Planner } from '../verbs/planner.js';
import type { BrowserPool } from './pool.js';

/** Where saved logins are shared between runs and workers. An account is named "site/account". */
export interface LoginVault {
  /** The saved session, already encrypted. */
  get(account: string): Promise<string | undefined>;
  put(account: string, sealed: string): Promise<void>;
  /** Takes the right to log in, and returns the function that gives it up. Undefined while another run holds it. */
  lease(account: string, ttlMs: number): Promise<(() => Promise<void>) | undefined>;
  /** Why the account is paused, if it is. */
  paused(account: string): Promise<string | undefined>;
  pause(account: string, reason: string): Promise<void>;
}

export interface Timeouts {
  /** The longest wait for a target or an expectation on a page that never settles. */
  stepMs: number;
  /** How long a page must have been doing nothing before what it lacks is taken to be missing. */
  quietMs?: number;
  navigationMs: number;
  /** How long a page may answer nothing at all before it is closed. */
  frozenMs: number;
  downloadMs: number;
  /** How long a read-back looks for its text. */
  readBackMs: number;
  /** How long one run may hold the right to log in. */
  loginMs: number;
  humanMs: number;
}

/** Everything that a browser session needs from the process around it. */
export interface BrowserEnvironment {
  pool: BrowserPool;
  /** Where secrets are read from. */
  env: NodeJS.ProcessEnv;
  /** The user's repository. The folders of a contract are relative to it. */
  root: string;
  /** Without one, logins are shared only among the sessions of this pool. */
  logins?: LoginVault;
  /** Needed only for verbs that are given an instruction. */
  planner?: Planner;
  timeouts?: Partial<Timeouts>;
  /** The day that relative dates count from, as YYYY-MM-DD. By default, the site's today. */
  today?: string;
}

const DEFAULT_TIMEOUTS: Timeouts = {
  stepMs: 30_000,
  navigationMs: 30_000,
  frozenMs: 45_000,
  downloadMs: 120_000,
  readBackMs: 10_000,
  loginMs: 120_000,
  humanMs: 600_000,
};

export function timeoutsOf(browserEnv: BrowserEnvironment): Timeouts {
  return { ...DEFAULT_TIMEOUTS, ...browserEnv.timeouts };
}
