// Asks Playwright which elements a target names. It is the authority on roles, names and labels: the page script's own
// reading is quicker and is tried first, but what Playwright finds, Belay finds.
import type { Frame, Locator } from 'playwright';
import { messageOf, UsageError } from '../errors.js';
import { parseLocator } from '../skill/locator.js';
import { escapeRegExp } from '../skill/placeholders.js';
import { type Call, InnerLocator } from '../skill/script-syntax.js';
import type { Target } from '../skill/target.js';
import type { FoundTarget } from './page/match.js';
import { tidy } from './page/text.js';
import { idsOfLocator } from './page-calls.js';

/** Spaces, icon fonts and characters with no width, which no target spells out. */
const UNSPOKEN = '[\\s\\u200b-\\u200f\\u2060\\u00ad\\ue000-\\uf8ff]*';

function whole(text: string): RegExp {
  return new RegExp(['^', ...tidy(text).split(' ').map(escapeRegExp), '$'].join(UNSPOKEN), 'i');
}

function fromCalls(frame: Frame, calls: Call[]): Locator {
  const argumentOf = (value: unknown): unknown => {
    if (value instanceof InnerLocator) return fromCalls(frame, value.calls);
    if (value === null || typeof value !== 'object' || value instanceof RegExp) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, argumentOf(item)]));
  };
  return calls.reduce<Frame | Locator>((from, { name, values }) => {
    const method = Reflect.get(from, name);
    if (typeof method !== 'function') throw new UsageError(`A locator cannot begin with ${name}().`);
    return Reflect.apply(method, from, values.map(argumentOf));
  }, frame) as Locator;
}

/** Without `includeHidden` Playwright passes over a dialog that stays aria-hidden, and with it names change. */
function byRole(frame: Frame, role: string, name: string | undefined): Locator {
  const find = (includeHidden: boolean): Locator =>
    frame.getByRole(role as 'button', { includeHidden, ...(name !== undefined && { name: whole(name) }) });
  return name === undefined ? find(true) : find(false).or(find(true));
}

/** Everything that Playwright has a word for. Captions, columns, scopes and `nth` are left to the page script. */
function locatorOf(frame: Frame, { locator, role, name, label, placeholder, text, css }: Target): Locator | undefined {
  if (locator !== undefined) return fromCalls(frame, parseLocator(locator));
  const hasRole = role !== undefined && role !== 'generic';
  if (!hasRole && (role ?? name) !== undefined) return undefined;
  const [first, ...others] = [
    hasRole && byRole(frame, role, name),
    label !== undefined && frame.getByLabel(whole(label)),
    placeholder !== undefined && frame.getByPlaceholder(whole(placeholder)),
    css !== undefined && frame.locator(`css=${css}`),
  ].filter((part) => part !== false);
  const all = first && others.reduce((both, next) => both.and(next), first);
  if (text === undefined) return all;
  return all ? all.filter({ hasText: whole(text) }) : frame.getByText(whole(text));
}

/**
 * The target with the ids of the elements that Playwright finds for each of its levels. A `locator` always needs that,
 * and other targets get it only if `always`.
 */
export async function withFound(frame: Frame, target: Target, always = false): Promise<FoundTarget> {
  const locator = (always || target.locator !== undefined) && locatorOf(frame, target);
  const [found, within, has] = await Promise.all([
    locator ? idsOfLocator(frame, locator).catch(invalid) : undefined,
    target.within && withFound(frame, target.within, always),
    target.has && withFound(frame, target.has, always),
  ]);
  return { ...target, found, within, has };
}

function invalid(error: unknown): never {
  const [message = ''] = messageOf(error).split('\n');
  const isTheSelectors = /while parsing|Unknown (engine|attribute)|not a valid|Malformed selector/i.test(message);
  throw isTheSelectors ? new UsageError(`${message}. Correct the target in the playbook.`) : error;
}

/** Puts a question about a target to the page script, and if that finds nothing, again with what Playwright finds. */
export async function askAbout<T extends { count: number } | undefined>(
  frame: Frame,
  target: Target,
  thorough: boolean,
  ask: (target: FoundTarget) => Promise<T>,
): Promise<T> {
  const answer = await ask(await withFound(frame, target));
  return thorough && answer?.count === 0 ? ask(await withFound(frame, target, true)) : answer;
}
