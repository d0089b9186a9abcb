import type { Target } from '../skill/target.js';
import { countOf } from './locate.js';
import { Origins } from './origins.js';
import { poll } from './poll.js';
import { saveLogin } from './saved-login.js';
import { type Stage, timeoutsOf } from './stage.js';
import { type HandOptions, isLeft, show, withWindow } from './window.js';

export interface HandLogin {
  account: string;
  url: string;
  /** Whose cookies and storage are saved. */
  origins: string[];
  loggedIn: Target;
}

const LOOK_EVERY_MS = 300;

/** Waits for a person to log in, and saves the session for the account's runs. False if they leave before that. */
export function logInByHand(stage: Stage, login: HandLogin, options: HandOptions = {}): Promise<boolean> {
  const origins = new Origins(login.origins);
  return withWindow(stage.pool, async (lease) => {
    await show(lease.page, login.url, options);
    const look = async (): Promise<'in' | 'left' | undefined> => {
      if (isLeft(lease, options)) return 'left';
      const own = lease.context.pages().filter((page) => origins.allows(page.url()));
      const counts = await Promise.all(own.map((page) => countOf(page, login.loggedIn).catch(() => 0)));
      return counts.some(Boolean) ? 'in' : undefined;
    };
    if ((await poll(look, { limitMs: timeoutsOf(stage).humanMs, everyMs: LOOK_EVERY_MS })) !== 'in') return false;
    await saveLogin(stage, login.account, lease.context, origins);
    return true;
  });
}
