import { figure } from './sites/parts.mjs';

/** Repeatable choices: the same words give the same sequence. */
export function randomFrom(...seeds) {
  let state = figure(...seeds) || 1;
  const next = () => {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  const shuffled = (items) =>
    items
      .map((item) => [next(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return {
    below,
    shuffled,
    chance: (share) => next() < share,
    pick: (items) => items[below(items.length)],
    some: (items, most) => shuffled(items).slice(0, 1 + below(most)),
  };
}
