// Finds a login's `loggedIn`: a control that is on the page after the login, and that a stranger is not shown.
import { type Candidate, survey, targetOfCandidate } from '../anchors/survey.js';
import type { BrowserEnvironment } from '../browser/environment.js';
import { countOf } from '../browser/locate.js';
import { settle } from '../browser/settle.js';
import { typedText } from '../guards/step-values.js';
import { runStep } from '../replay/interpreter.js';
import { openSession } from '../replay/open-session.js';
import type { Session } from '../replay/session.js';
import type { Skill } from '../skill/skill.js';
import type { Target } from '../skill/target.js';
import { capture } from './capture.js';
import { loginAsSkill } from './login-steps.js';

const LEAVES = /\b(log|sign)[\s_-]?(out|off)\b/i;
const ABOUT_ACCOUNT = /account|profile|user|avatar/i;
const MOST_SIGNS = 12;

export function isLogOut({ name, text }: Target): boolean {
  return LEAVES.test(name ?? text ?? '');
}

/** The likeliest to be shown on every page, and only to someone who is logged in, comes first. */
function promiseOf({ fingerprint: print, signs }: Candidate, user: string[]): number {
  const words = [print.name, print.text, ...Object.values(print.attributes), ...print.classes].join(' ');
  return (
    8 * Number(LEAVES.test(words)) +
    4 * Number(ABOUT_ACCOUNT.test(words) || user.includes(print.text)) +
    2 * Number(print.path.some((part) => /header|nav/.test(part))) +
    Number(signs.length > 0) -
    6 * Number(/\d/.test(print.text)) -
    Number(print.path.some((part) => /alert|status|toast/.test(part))) * 9
  );
}

/** What came into sight with the login, and is still shown at `url`, as a passing greeting is not. */
export async function signsOfLogin(session: Session, url: string, user: string[]): Promise<Target[]> {
  const shown = (await survey(session, 'controls')).filter(({ visible, fresh }) => visible && fresh);
  const best = shown.sort((a, b) => promiseOf(b, user) - promiseOf(a, user)).slice(0, MOST_SIGNS);
  const targets = await Promise.all(best.map((element) => targetOfCandidate(session, element, 'act')));
  return shownAt(
    session,
    url,
    targets.filter((target) => target !== undefined).filter(({ nth }) => nth === undefined),
  );
}

/** Those of the signs that a visit to `url` shows. */
async function shownAt(session: Session, url: string, signs: Target[]): Promise<Target[]> {
  await runStep(session, { id: 'landing', intent: 'Open the site', action: 'navigate', url }, { watch: true });
  await settle(session);
  const counts = await Promise.all(signs.map((sign) => countOf(session.page, sign)));
  return signs.filter((_, index) => counts[index]);
}

export async function firstHiddenFromStrangers(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  url: string,
  signs: Target[],
  signal?: AbortSignal,
): Promise<Target | undefined> {
  const stranger = await openSession(browserEnv, skill, {
    inputs: {},
    effects: { mode: 'stop' },
    exploring: true,
    login: false,
    signal,
  });
  try {
    const shown = await shownAt(stranger, url, signs);
    return signs.find((sign) => !shown.includes(sign));
  } finally {
    await stranger.close();
  }
}

/**
 * The skill with a new `loggedIn`, for a site whose login steps still work but no longer bring up the old one.
 * Only the skill's samples can then show that the login is complete, and has not stopped at a further question.
 */
export async function withNewLoginSign(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  signal?: AbortSignal,
): Promise<Skill | undefined> {
  const { site, contract } = skill;
  if (!site?.login) return undefined;
  const { login } = site;
  let signs: Target[] = [];
  const atEnd = async (session: Session): Promise<void> => {
    if (!(await session.evidence()).hasPasswordField)
      signs = await signsOfLogin(session, contract.url, login.steps.map(typedText));
  };
  const steps = loginAsSkill(skill, { withSign: false });
  await capture(browserEnv, steps, { inputs: {}, repairing: steps.playbook, inLogin: true, atEnd, signal });
  const loggedIn = signs.length > 0 && (await firstHiddenFromStrangers(browserEnv, skill, contract.url, signs, signal));
  return loggedIn ? { ...skill, site: { ...site, login: { ...login, loggedIn } } } : undefined;
}
