import { accessOf } from '../skill/access-of.js';
import type { Site } from '../skill/site.js';
import type { Target } from '../skill/target.js';
import { loadAccess } from './access.js';
import { adviceOn } from './access-advice.js';
import { type BrowserEnvironment, timeoutsOf } from './environment.js';
import { countOf } from './locate.js';
import { Origins } from './origins.js';
import { poll } from './poll.js';
import type { Lease } from './pool.js';
import { saveLogin } from './saved-login.js';
import { type HandOptions, isLeft, show, withWindow } from './window.js';

export interface HandLogin {
  account: string;
  url: string;
  /** Whose cookies and storage are saved. */
  origins: string[];
  loggedIn: Target;
  /** Whose HTTP passwords and certificates the window gets. */
  site?: Site;
}

const LOOK_EVERY_MS = 300;

/** Waits for a person to log in, and saves the session for the account's runs. False if they leave before that. */
export async function logInByHand(
  browserEnv: BrowserEnvironment,
  login: HandLogin,
  options: HandOptions = {},
): Promise<boolean> {
  const origins = new Origins(login.origins);
  const plan = accessOf({ site: login.site }, login.account.split('/').at(-1));
  const wait = async (lease: Lease): Promise<boolean> => {
    const { url } = login;
    await show(lease.page, url, options, (error) => adviceOn(plan, url, lease.tlsProblemAt(url) ?? error)?.message);
    const look = async (): Promise<'in' | 'left' | undefined> => {
      if (isLeft(lease, options)) return 'left';
      const own = lease.context.pages().filter((page) => origins.allows(page.url()));
      const counts = await Promise.all(own.map((page) => countOf(page, login.loggedIn).catch(() => 0)));
      return counts.some(Boolean) ? 'in' : undefined;
    };
    if ((await poll(look, { limitMs: timeoutsOf(browserEnv).humanMs, everyMs: LOOK_EVERY_MS })) !== 'in') return false;
    await saveLogin(browserEnv, login.account, lease.context, origins);
    return true;
  };
  return withWindow(browserEnv.pool, wait, loadAccess(browserEnv, plan));
}
