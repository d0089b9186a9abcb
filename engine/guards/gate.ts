// The effect gate: judges from general signs whether an action, or a request, would change the world.

import { isNetworkAddress } from '../browser/origins.js';
import type { ElementFacts } from '../browser/page/facts.js';
import { actionOf } from '../skill/actions/table.js';
import type { Risk } from '../skill/contract.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import {
  ACCOUNT_WORDS,
  ASSENT_WORDS,
  EFFECT_WORDS,
  HARMLESS_PHRASES,
  LOGIN_WORDS,
  SEARCH_WORDS,
  type Vocabulary,
} from './effect-words.js';

export type Purpose = 'search' | 'login';
export type Verdict = { risk: Risk; reason: string } | { risk?: undefined; purpose?: Purpose };

/** Lower case words with single spaces; Latin letters lose their accents, and camelCase is split. */
export function plain(text: string): string {
  return text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .normalize('NFKD')
    .replace(/(?<=[a-z])\p{M}+|\p{Cf}/gu, '')
    .normalize('NFC')
    .replaceAll('ł', 'l')
    .replaceAll('ı', 'i')
    .replaceAll('&', ' and ')
    .replace(/[^\p{L}\p{N}']+/gu, ' ')
    .trim();
}

function patternOf({ leading, anywhere, unspaced }: Vocabulary, start = '^(?:yes |ok )?| and '): RegExp {
  return new RegExp(`(?:${start})(?:${leading})(?: |$)|(?:^| )(?:${anywhere})(?: |$)|${unspaced}`, 'u');
}

const RISKS = Object.entries(EFFECT_WORDS).map(([risk, words]) => ({
  risk: risk as Risk,
  inName: patternOf(words),
  inQuestion: patternOf(words, '^| to | will | and '),
}));
const HARMLESS = new RegExp(`(?:${HARMLESS_PHRASES})(?: |$)`, 'u');
const SEARCH = patternOf(SEARCH_WORDS);
const LOGIN = patternOf(LOGIN_WORDS);
const ACCOUNT = patternOf(ACCOUNT_WORDS);
const ASSENT = patternOf(ASSENT_WORDS);

const READING_PATH =
  /(?:^| )(?:search|query|filter|find|lookup|suggest(?:ions)?|autocomplete|list|results)$|^(?:get|list|fetch|search) /;
const LOGIN_PATH =
  /(?:^| )(?:log ?in|log ?on|sign ?in|authenticate|sso|2fa|mfa|t?otp|two factor)(?: |$)|(?:auth|oauth2?) token$|(?:auth|oauth2?|token|session|jwt) (?:refresh|renew)$|(?:refresh|renew) (?:token|session)$/;
const EFFECT_PATH = /(?:^| )(?:orders?|checkout|payments?|purchases?|bookings?|refunds?|messages?|transfers?)$/;
/** A command to something that is running needs no record to act on. */
const INTERRUPTS = /\/(?:stop|restart|shutdown|reboot|kill|terminate|abort|pause|resume|purge|flush)\/?$/i;
/** A longer name is content, such as the title of a row, and not a command. */
const MAX_COMMAND_WORDS = 12;
/** These choose or show something. Their names describe the choice, and another control acts on it. */
const CHOOSING_ROLES =
  /^(?:textbox|searchbox|combobox|listbox|option|checkbox|radio|tab|columnheader|rowheader|slider|spinbutton|heading|treeitem)$/;

export function riskOfName(name: string): Risk | undefined {
  const words = plain(name);
  if (HARMLESS.test(words) || words.split(' ').length > MAX_COMMAND_WORDS) return undefined;
  return RISKS.find(({ inName }) => inName.test(words))?.risk;
}

/** The effect that a dialog asks leave for. */
export function riskOfQuestion(text: string): Risk | undefined {
  const sentences = text.split(/[.?!:\n]/).map(plain);
  return RISKS.find(({ inQuestion }) => sentences.some((words) => !HARMLESS.test(words) && inQuestion.test(words)))
    ?.risk;
}

function segmentsOf(address: string): string[] {
  const segments = new URL(address).pathname.replace(/\.\w{2,5}$/, '').split('/');
  return segments.map(plain).filter((segment) => /\p{L}/u.test(segment));
}

export function interrupts(address: string): boolean {
  return INTERRUPTS.test(new URL(address).pathname);
}

/** Some sites act on a plain GET. Only an address that says so outright, such as /posts/7/delete, counts. */
export function riskOfAddress(address: string): Risk | undefined {
  if (!isNetworkAddress(address) || !URL.canParse(address)) return undefined;
  const { pathname, search, searchParams } = new URL(address);
  const namesRecord = /\d/.test(pathname) || search !== '';
  const commands = [namesRecord ? segmentsOf(address).at(-1) : '', searchParams.get('action'), searchParams.get('do')];
  const command = commands.find((word) => /^(?:delete|destroy|remove|unsubscribe|publish|refund)$/.test(word ?? ''));
  return command ? riskOfName(command) : interrupts(address) ? 'write' : undefined;
}

/** Whether a step sets off what its element does: follows its link, submits its form, or runs its command. */
export function activates(step: Step, { role, tag, type, method }: ElementFacts): boolean {
  const field = isField(role, tag) || type === 'file';
  if (hasTrait(step, 'neverActivates')) return false;
  // Most actions do: checking, choosing, uploading, dragging and turning a list's pages all begin with a click.
  return actionOf(step).activates?.(step, { isField: field, isInForm: method !== undefined }) ?? !field;
}

function isField(role: string, tag: string): boolean {
  return CHOOSING_ROLES.test(role) || tag === 'textarea' || tag === 'select' || (tag === 'input' && role !== 'button');
}

/** A link that only opens a page called "Send feedback" sends nothing. Deleting and paying get no such credit. */
function onlyLeadsThere(facts: ElementFacts, risk: Risk): boolean {
  const { tag, method, destination = '' } = facts;
  if (tag !== 'a' || method || !isNetworkAddress(destination) || destination.endsWith('#')) return false;
  return risk === 'send' || risk === 'publish' || (risk === 'order' && !/ now$/.test(plain(facts.name)));
}

function purposeOf(facts: ElementFacts, command: string): Purpose | undefined {
  const words = plain(command);
  const path =
    facts.method && facts.destination && URL.canParse(facts.destination) ? segmentsOf(facts.destination) : [];
  if (ACCOUNT.test(words) && !SEARCH.test(words)) return undefined;
  if (facts.formHasPassword || LOGIN.test(words) || LOGIN_PATH.test(path.join(' '))) return 'login';
  const searches = facts.isSearch || SEARCH.test(words) || READING_PATH.test(path.at(-1) ?? '');
  return searches ? 'search' : undefined;
}

export function agrees(answer: string): boolean {
  return ASSENT.test(plain(answer));
}

/** Judges the element itself, whatever the step's author called it. */
export function judgeAction(step: Step, facts: ElementFacts): Verdict {
  if (!activates(step, facts)) return { purpose: facts.isSearch ? 'search' : undefined };
  const field = isField(facts.role, facts.tag);
  const names = field ? [facts.submitName ?? ''] : [facts.name, facts.text, facts.submitName ?? ''];
  const command = names.find((name) => name !== '') ?? '';

  for (const name of names) {
    const risk = riskOfName(name);
    const mere =
      risk && (onlyLeadsThere(facts, risk) || (risk === 'send' && (facts.isSearch || facts.formHasPassword)));
    if (risk && !mere)
      return { risk, reason: `"${name}" reads as an order to ${risk === 'order' ? 'buy or book' : risk}` };
  }
  const asked = facts.dialogText && agrees(command) ? riskOfQuestion(facts.dialogText) : undefined;
  if (asked) return { risk: asked, reason: `"${command}" agrees to a dialog that asks to ${asked}` };
  const addressed = riskOfAddress(facts.destination ?? '');
  if (addressed) return { risk: addressed, reason: `"${command}" leads to an address that says ${addressed}` };

  const purpose = purposeOf(facts, command);
  const method = facts.method?.toUpperCase();
  const posts = method !== undefined && method !== 'GET' && method !== 'DIALOG';
  if (posts && judgeRequest({ method, url: facts.destination ?? '' }, purpose !== undefined) === 'write') {
    return { risk: 'write', reason: `${command ? `"${command}"` : 'It'} submits a form with ${method}` };
  }
  return { purpose };
}

export function logsIn(step: Step, facts: ElementFacts): boolean {
  const verdict = judgeAction(step, facts);
  return !verdict.risk && verdict.purpose === 'login';
}

/** Whether a step saves, submits or sets something, so that whatever it sends is what it is for. */
export function commands(step: Step, facts: ElementFacts): boolean {
  if (hasTrait(step, 'setsControl') || facts.toggles || /checkbox|radio|switch/.test(facts.role)) return true;
  if (!activates(step, facts)) return false;
  const verdict = judgeAction(step, facts);
  if (verdict.risk) return !step.harmless;
  return !verdict.purpose && (facts.method !== undefined || ACCOUNT.test(plain(facts.name)));
}

/** Whether an address ends in an order, such as /posts/7/publish or /api/payments. */
export function namesEffect(url: string): boolean {
  const last = segmentsOf(url).at(-1) ?? '';
  return !!riskOfName(last) || EFFECT_PATH.test(last);
}

function parsedOrNothing(json: string): object | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** A call that names its operation in its body, as JSON-RPC does, and whose every operation gets or lists. */
function isReadingCall(body: string): boolean {
  const calls: object[] = /^\s*[[{]/.test(body)
    ? [parsedOrNothing(body) ?? {}].flat()
    : [Object.fromEntries(new URLSearchParams(body))];
  const operations = calls.map((call) => {
    const name = ['method', 'action', 'op', 'operation', 'cmd']
      .map((key) => Reflect.get(Object(call), key))
      .find(Boolean);
    return plain(String(name).split(/[./]/).at(-1) ?? '');
  });
  return (
    operations.length > 0 &&
    operations.every(
      (name) => /^(?:get|list|fetch|search|query|read|find)(?: |$)/.test(name) && !/ (?:or|and) /.test(name),
    )
  );
}

function isGraphQlQuery(body: string): boolean {
  const operations: ({ query?: unknown } | null)[] = [parsedOrNothing(body) ?? {}].flat();
  const reads = (query: unknown): boolean =>
    typeof query === 'string' && /^\s*(?:#.*\s+)*(?:\{|query\b|fragment\b)/.test(query) && !/\bmutation\b/.test(query);
  return operations.length > 0 && operations.every((operation) => reads(operation?.query));
}

/** `seemsHarmless` is the judgement of what caused the request. A name can mislead, so the path has a say too. */
export function judgeRequest(
  { method, url, body }: { method: string; url: string; body?: string },
  seemsHarmless = false,
): 'read' | 'write' {
  if (/^(?:GET|HEAD|OPTIONS)$/.test(method)) return 'read';
  if (method !== 'POST') return 'write';
  if (body && isGraphQlQuery(body)) return 'read';
  const segments = URL.canParse(url) ? segmentsOf(url) : [];
  const last = segments.at(-1) ?? '';
  if (riskOfName(last) || ACCOUNT.test(last)) return 'write';
  if (body && !EFFECT_PATH.test(last) && (isReadingCall(body) || /grant_type\W+refresh_token/.test(body)))
    return 'read';
  if (READING_PATH.test(last) || LOGIN_PATH.test(segments.slice(-2).join(' '))) return 'read';
  return seemsHarmless && !EFFECT_PATH.test(last) && !/\bmutation\b/.test(body ?? '') ? 'read' : 'write';
}
