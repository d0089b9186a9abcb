// Tells an application's housekeeping, such as a saved preference or a last-seen mark, from a write that is the job.
import type { ElementFacts } from '../browser/locate.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import { commands, namesEffect, plain } from './gate.js';

export interface Write {
  method: string;
  url: string;
  body?: string;
  /** It would replace the page, as a form does. */
  navigates: boolean;
  /** The page has also saved this record by itself, as it does its layout or its list of open tabs. */
  isOwnRecord?: boolean;
}

export interface Cause {
  step: Step;
  facts?: ElementFacts;
}

/** Words of a request that only records the visit, such as POST /recently-viewed, whatever it carries. */
const TRACE = /\b(recents?|recently|history|seen|viewed|visited|presence|keep ?alive|activity)\b/;
/** Words of a request that saves how the page is shown. One that carries a typed value is the task, not housekeeping. */
const VIEW = /\b(pref(erence)?s?|settings?|layout|(ui|view|table|grid|user) ?state|ui|session|tours?|onboarding)\b/;
const SHORTEST_VALUE = 2;

export function carries({ url, body = '' }: Write, values: string[]): boolean {
  const sent = `${new URL(url).search} ${body}`;
  return values
    .filter((value) => value.length >= SHORTEST_VALUE)
    .flatMap((value) => [
      value,
      encodeURIComponent(value),
      new URLSearchParams({ v: value }).toString().slice(2),
      JSON.stringify(value).slice(1, -1),
    ])
    .some((form) => sent.includes(form));
}

/** Whatever set it off, such a write is never taken for housekeeping. */
export function isPlainlyEffect(write: Write): boolean {
  return write.navigates || write.method === 'DELETE' || namesEffect(write.url);
}

/** A tab, a menu's button, a column's header or a field shows something, and orders nothing. */
function onlyShows({ step, facts }: Cause): boolean {
  if (hasTrait(step, 'neverActivates')) return true;
  return (
    !!facts &&
    hasTrait(step, 'clicks') &&
    (facts.opens || /^(tab|columnheader|treeitem|textbox|searchbox)$/.test(facts.role))
  );
}

/** `typed` are the values that the run has entered since it logged in. */
export function isHousekeeping(write: Write, cause: Cause | undefined, typed: string[]): boolean {
  if (isPlainlyEffect(write) || (cause?.facts && commands(cause.step, cause.facts))) return false;
  const keys = write.body?.slice(0, 2000).match(/[\w-]+(?="\s*:|=)/g) ?? [];
  const path = plain(new URL(write.url).pathname);
  if (TRACE.test(path)) return true;
  // The name that was searched for is in the list of open tabs once its link has been followed.
  if (write.isOwnRecord && cause?.facts?.role === 'link') return true;
  if (carries(write, typed)) return false;
  return (
    write.isOwnRecord ||
    VIEW.test(path) ||
    (keys.length > 0 && keys.length <= 3 && TRACE.test(plain(keys.join(' ')))) ||
    (!!cause && onlyShows(cause))
  );
}
