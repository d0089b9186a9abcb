// Reads a list to its end.

import { locate } from '../browser/locate.js';
import type { Raw } from '../browser/page/read.js';
import type { Tab } from '../browser/settle.js';
import { settle, until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Field } from '../skill/field.js';
import type { PerformOptions } from './perform.js';
import { readOnce } from './read-once.js';

const DEFAULT_MAX_PAGES = 100;

export async function readWholeList(
  tab: Tab,
  name: string,
  field: Field,
  first: Raw[],
  options: PerformOptions,
): Promise<Raw[]> {
  const pages = [first];
  while (field.next && pages.length !== field.maxPages) {
    const next = await locate(tab.page, field.next, { toAct: 'pointer' });
    if (!next || next.obstacle === 'is disabled') break;
    if (next.obstacle)
      throw new StepFailure('not-actionable', `The control for the next page of ${name} ${next.obstacle}.`);
    if (!field.maxPages && pages.length === DEFAULT_MAX_PAGES) {
      throw new StepFailure('expectation', `${name} has more than ${DEFAULT_MAX_PAGES} pages. Set maxPages.`);
    }
    await options.beforeAction(next.facts);
    await next.handle.click();
    await settle(tab, options);
    const previous = pages.at(-1) ?? [];
    const items = await until(
      tab,
      async () => {
        const { raw, ready } = await readOnce(tab, field, false);
        return ready && JSON.stringify(raw) !== JSON.stringify(previous) ? (raw as Raw[]) : undefined;
      },
      options,
    );
    if (!items) break;
    // "Load more" keeps the earlier items on the page.
    const grew = JSON.stringify(items.slice(0, previous.length)) === JSON.stringify(previous);
    if (grew) pages.fill([], -1);
    pages.push(items);
  }
  return pages.flat();
}
