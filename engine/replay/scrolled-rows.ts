// Joins the overlapping views of a list that draws only the rows in sight.
import type { Drawn } from '../browser/page/list-view.js';

const contentOf = ({ raw }: Drawn): string => JSON.stringify(raw);

/** As on the screen. A list that reuses its elements keeps them in any order. */
export function inScreenOrder(items: Drawn[]): Drawn[] {
  return items.filter(({ pinned }) => !pinned).sort((a, b) => a.top - b.top || a.left - b.left);
}

/** Rows are told apart by their place, since two may say the same. Both lists are in screen order. */
export function joinRows(known: Drawn[], view: Drawn[]): Drawn[] {
  const last = known.at(-1);
  if (!last) return view;
  const isLast = (item: Drawn): boolean => contentOf(item) === contentOf(last);
  // A list that measures its rows as it draws them moves them. A row that is like no other shows by how much.
  const [moved, double] = view.filter(isLast);
  const isUnique = moved && !double && !known.slice(0, -1).some(isLast);
  const at = isUnique ? view.indexOf(moved) : -1;
  const before = [known.at(-2), view[at - 1]].map((item) => item && contentOf(item));
  const isSameRow = isUnique && (moved.top === last.top || (at > 0 && before[0] === before[1]));
  const slack = last.height / 2;
  const isLater = ({ top, left }: Drawn): boolean =>
    top > last.top + slack || (top >= last.top - slack && left > last.left + 1);
  const fresh = isSameRow ? view.slice(at + 1) : view.filter(isLater);
  return [...known.slice(0, -1), isSameRow ? moved : last, ...fresh];
}
