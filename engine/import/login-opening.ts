// The login that a recording begins with, and whether a site of belay.yaml has it already. It opens no browser.
import { secretsIn, typedText } from '../guards/step-values.js';
import { namesSecret } from '../skill/credentials.js';
import { originOf } from '../skill/lint-values.js';
import { mapStrings, placeholdersIn } from '../skill/placeholders.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import type { Site } from '../skill/site.js';
import type { Draft } from './draft.js';
import { asciiWords, freeName } from './naming.js';

/** A tenant and a user's name. A recording that has entered more has begun its job. */
const MOST_VALUES_BEFORE = 2;
/** A click into the field, a "Remember me" box, or a choice of how the code is to come. */
const MOST_STEPS_BETWEEN = 3;

const typesSecret = (step: Step): boolean => 'value' in step && secretsIn(step.value).length > 0;

/** How many of the draft's first steps log in: up to the one that sends the password, or the code after it. 0 for none. */
export function loginLength({ skill: { playbook, contract } }: Draft): number {
  const { steps } = playbook;
  const password = steps.findIndex(typesSecret);
  const before = steps.slice(0, Math.max(password, 0));
  if (password < 0 || before.filter((step) => 'value' in step).length > MOST_VALUES_BEFORE) return 0;
  const sends = (step: Step): boolean =>
    step.action === 'press' ? step.key === 'Enter' : step.action === 'click' && !/box$/.test(step.target.role ?? '');
  const endAfter = (typed: number): number => steps.findIndex((step, at) => at > typed && sends(step)) + 1;
  const end = endAfter(password);
  const isCode = (name: string): boolean =>
    contract.secrets[name]?.kind === 'totp' || (/CODE|OTP/.test(name) && namesSecret(name));
  const code = steps.findIndex(
    (step, at) => at >= end && at <= end + MOST_STEPS_BETWEEN && secretsIn(typedText(step)).some(isCode),
  );
  return end > 0 && code > 0 ? Math.max(endAfter(code), code + 1) : end;
}

/** A login takes no inputs, so the user's name is written out wherever the recording has it. */
export function withAccountFixed(draft: Draft): Draft {
  const { inputs } = draft.skill.contract;
  const names = draft.skill.playbook.steps
    .slice(0, loginLength(draft))
    .flatMap((step) => placeholdersIn(typedText(step)))
    .flatMap(({ scope, name }) => (scope === 'inputs' ? name : []));
  const fixed = mapStrings(draft, (text, key) =>
    names.reduce((rest, name) => {
      const value = String(inputs[name]?.default);
      return rest.replaceAll(`{{inputs.${name}}}`, () => (key === 'locator' ? value.replace(/[\\']/g, '\\$&') : value));
    }, text),
  );
  fixed.skill.contract.inputs = Object.fromEntries(Object.entries(inputs).filter(([name]) => !names.includes(name)));
  return fixed;
}

/** Where a login begins, and who logs in. */
function identityOf(steps: Step[]): string {
  const [first] = steps;
  const entered = steps.flatMap((step) => (hasTrait(step, 'typesText') ? (typesSecret(step) ? '*' : step.value) : []));
  return JSON.stringify([hasTrait(first, 'opensAddress') && originOf(first.url), entered]);
}

/** The site whose login is the draft's own: the same user at the same origin. */
export function siteWithSameLogin(draft: Draft, sites: Record<string, Site>): string | undefined {
  const own = identityOf(withAccountFixed(draft).skill.playbook.steps.slice(0, loginLength(draft)));
  return Object.keys(sites).find((name) => sites[name]?.login && identityOf(sites[name].login.steps) === own);
}

export function newSiteName({ skill }: Draft, sites: Record<string, Site>): string {
  const { hostname } = new URL(skill.contract.url);
  const name = /^[\d.]+$|^\[/.test(hostname) ? 'site' : asciiWords(hostname.replace(/^www\./, '')).join('-');
  return freeName(name, (taken) => Object.hasOwn(sites, taken), '-');
}
