// Lifts the login that a recording begins with into the site's shared login, and finds how to tell that it holds.
import { type Sighted, survey, targetOfSighted } from '../anchors/survey.js';
import { countOf } from '../browser/locate.js';
import { settle } from '../browser/settle.js';
import type { Stage } from '../browser/stage.js';
import { secretsIn, typedText } from '../guards/step-values.js';
import { openSession, type Session } from '../replay/session.js';
import { variableOf } from '../secrets/secrets.js';
import { credentialIn } from '../skill/credentials.js';
import { originOf } from '../skill/lint-values.js';
import type { Step } from '../skill/playbook.js';
import type { Site } from '../skill/site.js';
import type { Skill } from '../skill/skill.js';
import type { Target } from '../skill/target.js';
import { capture } from '../verify/capture.js';
import { requireReplayed, skillFrom, withSecretOrigins, withSecrets } from './adopt.js';
import type { Draft } from './draft.js';
import { loginLength, withAccountFixed } from './login-opening.js';

/** The login worked, but cannot stand apart from the recording. The message says why. */
export class NotLifted extends Error {}

const LEAVES = /\b(log|sign)[\s_-]?(out|off)\b/i;
const ABOUT_ACCOUNT = /account|profile|user|avatar/i;
const MOST_SIGNS = 12;
/** A login service may ask for consent, or whether to stay signed in, before it hands back. */
const MOST_QUESTIONS = 2;

/** The likeliest to be shown on every page, and only to someone who is logged in, comes first. */
function promiseOf({ fingerprint: print, signs }: Sighted, user: string[]): number {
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

/** Things that came into sight with the login. */
async function signsOfLogin(session: Session, user: string[]): Promise<Target[]> {
  const shown = (await survey(session, 'controls')).filter(({ visible, fresh }) => visible && fresh);
  const best = shown.sort((a, b) => promiseOf(b, user) - promiseOf(a, user)).slice(0, MOST_SIGNS);
  const targets = await Promise.all(best.map((element) => targetOfSighted(session, element, 'act')));
  return targets.filter((target) => target !== undefined).filter(({ nth }) => nth === undefined);
}

/** Those of the signs that a visit to the landing page shows, with the session of `loggedIn` or with none. */
async function shownAt(session: Session, url: string, signs: Target[]): Promise<Target[]> {
  await session.runStep({ id: 'landing', intent: 'Open the site', action: 'navigate', url }, { watch: true });
  await settle(session);
  const counts = await Promise.all(signs.map((sign) => countOf(session.page, sign)));
  return signs.filter((_, index) => counts[index]);
}

async function firstHiddenFromStrangers(
  stage: Stage,
  skill: Skill,
  url: string,
  signs: Target[],
  signal?: AbortSignal,
): Promise<Target | undefined> {
  const stranger = await openSession(stage, skill, { inputs: {}, effects: { mode: 'stop' }, exploring: true, signal });
  try {
    const shown = await shownAt(stranger, url, signs);
    return signs.find((sign) => !shown.includes(sign));
  } finally {
    await stranger.close();
  }
}

interface Login {
  skill: Skill;
  length: number;
  landing: string;
  signs: Target[];
}

async function replayLogin(stage: Stage, draft: Draft, length: number, signal?: AbortSignal): Promise<Login> {
  const { alternatives, points, skill } = withSecretOrigins(draft);
  const steps = skill.playbook.steps.slice(0, length);
  const only = {
    ...skill,
    site: undefined,
    contract: { ...skill.contract, output: undefined, checks: [] },
    playbook: { ...skill.playbook, steps },
  };
  const user = steps.map(typedText);
  const seen = { landing: '', signs: [] as Target[] };
  const atEnd = async (session: Session): Promise<void> => {
    seen.landing = session.page.url();
    // A greeting that shows only straight after the login is no sign that it holds.
    seen.signs = await shownAt(session, seen.landing, await signsOfLogin(session, user));
  };
  const captured = await capture(stage, only, { inputs: {}, alternatives, points, inLogin: true, atEnd, signal });
  requireReplayed(captured.report, 'The login');

  const [home, here] = [skill.contract.url, seen.landing].map(originOf);
  const isAtService =
    here !== home &&
    Object.values(captured.secretOrigins)
      .flat()
      .includes(here ?? '');
  const mayGoOn = skill.playbook.steps[length]?.action === 'click' && length < loginLength(draft) + MOST_QUESTIONS;
  if (isAtService && mayGoOn) return replayLogin(stage, draft, length + 1, signal);
  return { skill: skillFrom({ ...draft, skill: only }, captured), length, ...seen };
}

async function siteOf(
  stage: Stage,
  { skill, landing, signs }: Login,
  signal?: AbortSignal,
): Promise<NonNullable<Skill['site']>> {
  const loggedIn = await firstHiddenFromStrangers(stage, skill, landing, signs, signal);
  if (!loggedIn) throw new NotLifted('nothing on the page after it is shown only to someone who is logged in');
  const { steps } = skill.playbook;
  const used = steps.flatMap((step) => secretsIn(typedText(step)));
  const secrets = Object.fromEntries(Object.entries(skill.contract.secrets).filter(([name]) => used.includes(name)));
  return { origins: skill.contract.origins, accounts: {}, login: { secrets, loggedIn, steps }, anchors: skill.anchors };
}

function withoutLogin(draft: Draft, login: Login, name: string, site: Skill['site']): Draft {
  const { contract, playbook } = draft.skill;
  const rest = playbook.steps.slice(login.length);
  const open: Step = { id: 'open', intent: 'Open the page', action: 'navigate', url: login.landing };
  const steps = [open, ...rest];
  const text = JSON.stringify(rest);
  const secrets = Object.fromEntries(
    Object.entries(contract.secrets).filter(
      ([secret]) =>
        text.includes(`secrets.${secret}`) || !JSON.stringify(login.skill.playbook).includes(`secrets.${secret}`),
    ),
  );
  const skill = {
    ...draft.skill,
    contract: { ...contract, url: login.landing, site: name, secrets },
    playbook: { ...playbook, steps },
    site,
  };

  return { ...draft, skill };
}

/**
 * The draft without its login, which starts where the login lands and shares the site's. The site gets the draft's login
 * unless it has one. The stage has the recorded secrets under the site's names for them.
 */
export async function liftLogin(
  outer: Stage,
  given: Draft,
  name: string,
  known: Site | undefined,
  signal?: AbortSignal,
): Promise<{ draft: Draft; stage: Stage }> {
  const draft = withAccountFixed(given);
  const stage = withSecrets(outer, draft);
  const login = await replayLogin(stage, draft, loginLength(draft), signal);
  if (credentialIn(login.landing)) throw new NotLifted('it ends at an address that holds a token');
  const made = known?.login ? undefined : await siteOf(stage, login, signal);
  const site = made
    ? { ...made, ...known, origins: [...new Set([...made.origins, ...(known?.origins ?? [])])] }
    : known;

  const lifted = withoutLogin(draft, login, name, site);
  const other = draft.otherReading;
  // The other reading may have fewer steps in its login.
  const otherReading =
    other && loginLength(other) === loginLength(draft) ? withoutLogin(other, login, name, site) : undefined;
  const [ours = [], theirs = []] = [login.skill.playbook.steps, site?.login?.steps ?? []].map((all) =>
    all.flatMap((step) => secretsIn(typedText(step))),
  );
  const renamed = theirs.flatMap((secret, at) => {
    const value = stage.env[variableOf(ours[at] ?? '')];
    return value === undefined ? [] : [[variableOf(secret), value]];
  });
  return {
    draft: { ...lifted, otherReading },
    stage: { ...stage, env: { ...Object.fromEntries(renamed), ...stage.env } },
  };
}
