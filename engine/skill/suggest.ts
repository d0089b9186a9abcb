import { distance } from 'fastest-levenshtein';

const plain = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');

/** ` Did you mean "x"?` for the known word that is a slip away from this one, or else nothing. */
export function suggestion(word: string, known: Iterable<string>): string {
  const reach = Math.max(2, Math.floor(word.length / 3));
  const [nearest] = [...known]
    .map((candidate) => ({ candidate, slips: distance(plain(word), plain(candidate)) }))
    .filter(({ slips }) => slips <= reach && slips < word.length)
    .sort((a, b) => a.slips - b.slips);
  return nearest ? ` Did you mean "${nearest.candidate}"?` : '';
}
