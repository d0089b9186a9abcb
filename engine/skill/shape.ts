// Whether two answers are of one kind, such as two amounts, whatever their values.

const NUMBER = /\p{Nd}+(?:[.,'’\s]\p{Nd}+)*/gu;
/** What a page shows in place of an answer that it does not have. */
const NO_ANSWER =
  /^[\s.…\-–—?]*$|^\W*(loading|please wait|searching|calculating|fetching|error|n\/a|unavailable)\b.{0,30}$|\b(undefined|NaN|null)\b|\[object |\{\{/i;
/** "Total: 12 EUR" and "3 May 2026" are about their figures. A longer text may hold one by chance. */
const WORDS_AROUND_A_FIGURE = 2;

const all = (text: string, pattern: RegExp): string[] => text.match(pattern) ?? [];
const unitsOf = (text: string): string => [...new Set(all(text, /[\p{Sc}%]/gu))].sort().join('');
const isRecord = (value: unknown): value is Record<string, unknown> =>
  value !== null && typeof value === 'object' && !Array.isArray(value);

function isLikeText(text: string, example: string): boolean {
  if (NO_ANSWER.test(example)) return true;
  if (NO_ANSWER.test(text)) return false;
  const [words, figures] = [all(example, /\p{L}+/gu).length, all(example, NUMBER).length];
  if (figures === 0 || words > WORDS_AROUND_A_FIGURE) return words === 0 || /\p{L}/u.test(text);
  const found = all(text, NUMBER).length;
  if (found === 0 || unitsOf(text) !== unitsOf(example)) return false;
  // One letter may be an abbreviation, as in $1.2K.
  return words > 0 || (found === figures && !/\p{L}{2}/u.test(text));
}

/** One odd cell is data. A column in which no cell is like any of the example's is another column. */
function isLikeList(items: unknown[], examples: unknown[]): boolean {
  if (items.length === 0 || examples.length === 0) return true;
  if (!examples.every(isRecord)) return items.some((item) => examples.some((example) => isLike(item, example)));
  const column = (rows: Record<string, unknown>[], key: string): unknown[] => rows.map((row) => row[key]);
  return (
    items.every(isRecord) &&
    Object.keys(examples[0] ?? {}).every((key) => isLikeList(column(items, key), column(examples, key)))
  );
}

/** "$7.00" is like "$1,200.50", and "Loading" is not. A list may have any length. */
export function isLike(value: unknown, example: unknown): boolean {
  if (value === undefined) return false;
  if (example === null || example === undefined) return true;
  if (Array.isArray(example)) return Array.isArray(value) && isLikeList(value, example);
  if (isRecord(example))
    return isRecord(value) && Object.keys(example).every((key) => isLike(value[key], example[key]));
  if (typeof value === 'object') return false;
  return (typeof value === 'number' && typeof example === 'number') || isLikeText(String(value), String(example));
}

/** "Order 1002 placed" and "Order 1001 placed" do. */
export function differsOnlyInFigures(value: unknown, example: unknown): boolean {
  const wording = (answer: unknown): string =>
    (typeof answer === 'object' ? JSON.stringify(answer) : String(answer))
      .toLowerCase()
      .replace(/[\p{L}\p{Nd}]*\p{Nd}(?:[.,]?[\p{L}\p{Nd}])*/gu, '0')
      .replace(/\s+/g, '');
  return wording(value) === wording(example);
}
