// Reads one page of a list, which may draw only the rows in sight, or load more as it is scrolled.

import { frameOf } from '../browser/locate.js';
import type { Drawn, ListView } from '../browser/page/list-view.js';
import type { Raw } from '../browser/page/raw.js';
import { tryAsk } from '../browser/page-calls.js';
import type { Exchange } from '../browser/report.js';
import { type Patience, settle, until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { isUnanswered } from '../browser/traffic.js';
import type { Field } from '../skill/field.js';
import { describeExchange, failedAmong, requestsSince } from './list-requests.js';
import { fieldAsFound, localeOf, type Reader } from './read-once.js';
import { inScreenOrder, joinRows } from './scrolled-rows.js';

export interface ListPage {
  items: Raw[];
  /** How many rows the list says it has on all its pages, and how many were seen on this one. */
  rows?: { total: number; seen: number };
  /** It was still loading more when `mostLoads` was reached. */
  isCut?: boolean;
}

/** Of the box's height, so that two views always share a row. */
const STRIDE = 0.8;
/** Some minutes of scrolling. */
const MOST_VIEWS = 5000;

const rawOf = (items: Drawn[]): Raw[] => items.map(({ raw }) => raw);
const looksOf = ({ items }: ListView): string =>
  JSON.stringify(items.map(({ raw, top, pinned }) => [raw, pinned || top]));

class Scrolling {
  private readonly indexes = new Set<number>();
  /** Requests that were not answered in time: rows that never came, or only a long poll. */
  private readonly givenUp = new Set<Exchange>();
  private readonly mark: number;
  private box: number | undefined;

  constructor(
    private readonly tab: Reader,
    private readonly name: string,
    private readonly field: Field,
    private readonly patience: Patience,
  ) {
    this.mark = tab.traffic.length;
  }

  async read(mostLoads: number): Promise<ListPage> {
    const first = await this.look();
    this.box = first.scroller?.id;
    const isWhole = !first.scroller || !(await this.changesOnScrolling(first));
    const { items, isCut } = isWhole ? { items: first.items, isCut: false } : await this.collect(first, mostLoads);
    // A list that loads more on scrolling looks whole when that fails.
    const failed = first.scroller && failedAmong(requestsSince(this.tab, this.mark));
    if (failed) throw this.failure(`did not load as it was scrolled: ${describeExchange(failed)}`);
    const [late] = this.givenUp;
    if (late)
      this.tab.warnings?.add(`The list ${this.name} may lack rows: ${describeExchange(late)} as it was scrolled.`);
    if (first.scroller) await this.scrollTo(first.scroller.top);
    const seen = this.indexes.size || Math.max(first.declared?.drawn ?? 0, isWhole ? 0 : items.length);
    const rows = first.declared && { total: first.declared.total, seen };
    return { items: rawOf(items), rows, isCut };
  }

  private failure(problem: string): StepFailure {
    return new StepFailure('expectation', `The list ${this.name} ${problem}.`);
  }

  private async look(): Promise<ListView> {
    const frame = await frameOf(this.tab.page, this.field.target);
    const view =
      frame && (await tryAsk(frame, 'listView', await fieldAsFound(frame, this.field), localeOf(this.tab), this.box));
    if (!view) throw this.failure('left the page while it was being read');
    for (const index of view.declared?.indexes ?? []) this.indexes.add(index);
    return view;
  }

  private async scrollTo(top: number): Promise<void> {
    const frame = await frameOf(this.tab.page, this.field.target);
    if (frame && this.box) await tryAsk(frame, 'scrollList', this.box, top);
  }

  private awaited(): Exchange[] {
    return requestsSince(this.tab, this.mark).filter(
      (exchange) => isUnanswered(exchange) && !this.givenUp.has(exchange),
    );
  }

  private async lookAt(top: number): Promise<ListView> {
    await this.scrollTo(top);
    await settle(this.tab, this.patience);
    // Rows that are on their way are drawn blank or not at all.
    if (this.awaited().length > 0) {
      await until(this.tab, async () => this.awaited().length === 0 || undefined, this.patience);
      for (const exchange of this.awaited()) this.givenUp.add(exchange);
      await settle(this.tab, this.patience);
    }
    return this.look();
  }

  /** Looks where more would come: at the last item, at the very end, and at the top. */
  private async changesOnScrolling(first: ListView): Promise<boolean> {
    const { top = 0, height = 0, end = 0 } = first.scroller ?? {};
    const atLast = (inScreenOrder(first.items).at(-1)?.top ?? 0) - height / 2;
    const places = [atLast, end, 0].map((place) => Math.max(0, Math.min(end, place)));
    for (const place of new Set(places.filter((one) => one !== top))) {
      if (looksOf(await this.lookAt(place)) !== looksOf(first)) return true;
    }
    return false;
  }

  private async collect(first: ListView, mostLoads: number): Promise<{ items: Drawn[]; isCut: boolean }> {
    let view = await this.lookAt(0);
    let rows = inScreenOrder(view.items);
    let [loads, end] = [1, first.scroller?.end ?? 0];
    for (let views = 1; view.scroller && view.scroller.top < view.scroller.end - 1; views++) {
      const { top, height, end: known } = view.scroller;
      // A page's worth more to scroll through is a page more.
      if (known > end + height / 2) [loads, end] = [loads + 1, known];
      if (loads > mostLoads) return { items: rows, isCut: true };
      if (views > MOST_VIEWS) throw this.failure('is too long to scroll through. Narrow it with a filter of the site');
      const last = inScreenOrder(view.items).at(-1);
      const stride = top + height * STRIDE;
      // Up to the last row that is drawn there is nothing new, and a jump must leave that row in sight.
      view = await this.lookAt(Math.max(stride, (last?.top ?? 0) - height * (1 - STRIDE)));
      if ((view.scroller?.top ?? top) <= top) throw this.failure('could not be scrolled to its end');
      rows = joinRows(rows, inScreenOrder(view.items));
    }
    // A list that keeps every row gives them in the order of the document, as one that never scrolls does.
    if (inScreenOrder(view.items).length >= rows.length) return { items: view.items, isCut: false };
    const firstMoving = first.items.findIndex(({ pinned }) => !pinned);
    const below = first.items.slice(firstMoving).filter(({ pinned }) => pinned);
    return { items: [...first.items.slice(0, firstMoving), ...rows, ...below], isCut: false };
  }
}

export function readListPage(
  tab: Reader,
  name: string,
  field: Field,
  options: Patience & { mostLoads: number },
): Promise<ListPage> {
  return new Scrolling(tab, name, field, options).read(options.mostLoads);
}
