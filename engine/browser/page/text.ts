// Compares texts as a reader would. It needs no document, so it serves inside the page and outside.

export function tidy(text: string | null | undefined): string {
  // Private-use characters are icon fonts; the others have no width.
  return (text ?? '')
    .replace(/[\u200b-\u200f\u2060\ufeff\u00ad\ue000-\uf8ff]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export function fold(text: string): string {
  return tidy(text).toLowerCase();
}

/** Whether `words` stand in `text` as whole words, so that "A-1" is not found in "A-10". */
export function hasWords(text: string, words: string): boolean {
  const [haystack, needle] = [fold(text), fold(words)];
  const joins = (a = '', b = ''): boolean => /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]{2}$/u.test(a + b);
  for (let at = haystack.indexOf(needle); at >= 0 && at <= haystack.length; at = haystack.indexOf(needle, at + 1)) {
    if (!joins(haystack[at - 1], needle[0]) && !joins(needle.at(-1), haystack[at + needle.length])) return true;
  }
  return false;
}
