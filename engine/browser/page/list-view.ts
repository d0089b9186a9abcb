// What a list shows at this moment: its items with their places, the box that scrolls them, and how long it says it is.
import { ancestorsOf, boxOf, contains, styleOf } from './dom.js';
import { idOf } from './ids.js';
import type { Item, Raw } from './raw.js';
import { isHeaderRow } from './surroundings.js';

export interface Drawn {
  raw: Raw;
  /** From the top of what scrolls. */
  top: number;
  left: number;
  height: number;
  /** It does not move with the others, as a row of totals that is pinned under them. */
  pinned?: boolean;
}

export interface ListView {
  items: Drawn[];
  /** Missing when scrolling could not show more of the list. */
  scroller?: { id: number; top: number; height: number; end: number };
  /** What aria-rowcount or aria-setsize says, without the rows of headers. */
  declared?: { total: number; drawn: number; indexes: number[] };
}

function scrolls(box: Element): boolean {
  if (box.scrollHeight <= box.clientHeight + 1 || box.clientHeight === 0) return false;
  const { overflowY } = styleOf(box);
  // A box with a drawn scroll bar hides its overflow, and so does one that only clips a shadow.
  return /auto|scroll/.test(overflowY) || (overflowY === 'hidden' && box.scrollHeight > 1.5 * box.clientHeight);
}

function scrollerOf(items: Item[]): Element | undefined {
  const [first, middle, last] = [items[0], items[items.length >> 1], items.at(-1)].map((item) => item?.element);
  if (!first || !middle || !last) return undefined;
  const page = document.scrollingElement ?? document.documentElement;
  const holds = (box: Element): boolean => items.length === 1 || [first, last].some((end) => contains(box, end));
  const inner = [...ancestorsOf(middle), document.body].find((box) => box !== page && holds(box) && scrolls(box));
  if (inner) return inner;
  // A list that the page's own scrolling draws reaches to the edge of the window, or nearly.
  const isInView = boxOf(first).top >= 0 && boxOf(last).bottom + boxOf(last).height < innerHeight;
  const mayGoOn = ancestorsOf(last)
    .slice(0, 4)
    .some((box) => boxOf(box).bottom > innerHeight);
  return page.scrollHeight > page.clientHeight + 1 && (!isInView || mayGoOn) ? page : undefined;
}

function declaredBy(item: Element | undefined): ListView['declared'] {
  const grid = item?.closest('[aria-rowcount]');
  const member = item?.closest('[aria-setsize]:not([aria-level], [role="treeitem"])');
  const total = Number(grid?.getAttribute('aria-rowcount') ?? member?.getAttribute('aria-setsize'));
  if (!(total > 0)) return undefined;
  const list =
    grid ?? member?.closest('ul, ol, [role="list"], [role="listbox"], [role="feed"]') ?? member?.parentElement;
  const all = [...(list?.querySelectorAll(grid ? 'tr, [role="row"]' : '[aria-setsize]') ?? [])];
  if (all.length === 0) return undefined;
  const rows = all.filter((row) => !isHeaderRow(row));
  const indexes = rows.flatMap((row) => Number(row.getAttribute(grid ? 'aria-rowindex' : 'aria-posinset')) || []);
  return { total: total - (all.length - rows.length), drawn: rows.length, indexes };
}

/** `known` is the box that an earlier view found, which serves when no item is in sight. */
export function listView(items: Item[], known?: Element): ListView {
  const box = known ?? scrollerOf(items);
  const origin = !box || box === document.scrollingElement ? -scrollY : boxOf(box).top - box.scrollTop;
  const isPinned = (element: Element): boolean => {
    const { position, top, bottom } = styleOf(element);
    // A cell that sticks only to the side still scrolls up and down.
    return (!!box && !contains(box, element)) || (position === 'sticky' && top + bottom !== 'autoauto');
  };
  return {
    items: items.map(({ element, raw }) => {
      const { top, left, height } = boxOf(element);
      return { raw, top: Math.round(top - origin), left, height, pinned: isPinned(element) || undefined };
    }),
    scroller: box && {
      id: idOf(box),
      top: box.scrollTop,
      height: box.clientHeight,
      end: box.scrollHeight - box.clientHeight,
    },
    declared: declaredBy(items[items.length >> 1]?.element),
  };
}

/** Resolves once the page has heard of it. A tab in the background draws no frames, hence the timer. */
export function scrollBox(box: Element, top: number): Promise<void> {
  box.scrollTo({ top, behavior: 'instant' });
  return new Promise((done) => {
    const timeout = AbortSignal.timeout(200);
    timeout.addEventListener('abort', () => done());
    requestAnimationFrame(() => requestAnimationFrame(() => done()));
  });
}
