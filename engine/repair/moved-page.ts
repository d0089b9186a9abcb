// Finds where a page has moved to, from the links of the page that is left and of the pages above it.

import { survey } from '../anchors/survey.js';
import { coverage } from '../anchors/words.js';
import { wordsOf } from '../browser/page/text.js';
import { runStep } from '../replay/interpreter.js';
import type { Session } from '../replay/session.js';
import { fill, withPlaceholders } from '../skill/placeholders.js';
import type { StepWith } from '../skill/playbook.js';
import { readsAsEffect, resolved } from './moves.js';
import { anchorAt, type Case, type Option } from './plan.js';
import { COST, LIMIT } from './weights.js';

async function linksOn(session: Session): Promise<Map<string, string>> {
  const here = session.page.url();
  const links = new Map<string, string>();
  for (const element of await survey(session, 'controls')) {
    const { name, tag, attributes } = element.fingerprint;
    if (tag === 'link') continue;
    const href = fill(attributes.href ?? '#', session);
    const address = href.startsWith('#') ? undefined : resolved(href, here);
    if (address && session.origins.allows(address) && !readsAsEffect(element)) links.set(address, name);
  }
  return links;
}

/** Leaves the session on another page. */
export async function movedPageOptions(
  mending: Case,
  session: Session,
  step: StepWith<'opensAddress'>,
  index: number,
): Promise<Option[]> {
  const old = new URL(fill(step.url, session), mending.skill.contract.url);
  const above = [...new Set([new URL('..', old).href, new URL('.', old).href, new URL('/', old).href])].slice(
    -LIMIT.pagesAbove,
  );
  const links = new Map<string, string>();
  for (const url of [old.href, ...above]) {
    const { failure } = await runStep(session, { ...step, url, expect: undefined }, { anchor: undefined, watch: true });
    if (!failure && url !== old.href) links.set(url, '');
    if (session.page.url().startsWith('http'))
      for (const [address, name] of await linksOn(session)) links.set(address, name);
  }
  const next = anchorAt(mending, index + 1).element;
  const wanted = wordsOf([old.pathname, ...(next?.context ?? []), mending.skill.contract.goal].join(' '));
  const promise = ([address, name]: [string, string]): number =>
    coverage(wordsOf(name), wanted) + coverage(wordsOf(old.pathname), wordsOf(`${name} ${new URL(address).pathname}`));
  return [...links]
    .filter(([address]) => new URL(address).pathname !== old.pathname)
    .sort((a, b) => promise(b) - promise(a))
    .slice(0, LIMIT.links)
    .map(([address], place) => {
      const url =
        withPlaceholders(address, session.inputs) +
        (address.includes('#') ? '' : (/\?[^#]*/.exec(step.url)?.[0] ?? ''));
      return {
        change: 'reworked',
        steps: [{ ...step, url }],
        covers: 1,
        cost: COST.movedPage + place,
        note: `the page moved to ${url}`,
      };
    });
}
