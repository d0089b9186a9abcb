// Puts text that may come from a page into Markdown. GitHub finds mentions, issue numbers and links after it has
// removed backslash escapes, so escaping is no defence: whatever is not plainly a word goes in a code span.

const TEXT_LIMIT = 400;
const DIFF_WIDTH = 100;
const PLAIN_WORD = /^(?!.*\bGH-\d)["(]*(?:[\p{L}\p{N}]+(?:['’-][\p{L}\p{N}]+)*|\d+(?:[.,]\d+)+)[")?!.,:;]*$/iu;
const WORD_OR_QUOTATION = /(?:"[^"]*"|`[^`]*`|\S)+/g;

/** One short line, with no control or invisible character. */
export function oneLine(text: string, limit = TEXT_LIMIT): string {
  const signs = [
    ...text
      .slice(0, limit * 4)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replace(/[\p{Cf}\p{Cs}]/gu, '\uFFFD')
      .trim(),
  ];
  return signs.length > limit || text.length > limit * 4 ? `${signs.slice(0, limit).join('')}…` : signs.join('');
}

export function code(text: string): string {
  const line = oneLine(text) || ' ';
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** For the middle of a line, after a space. */
export function prose(text: string): string {
  return oneLine(text).replace(WORD_OR_QUOTATION, (token) => {
    if (token.split(' ').every((word) => PLAIN_WORD.test(word))) return token;
    const [, body = '', stop = ''] = /^(.+?)([.,;]?)$/.exec(token) ?? [];
    return code(body.replace(/^`([^`]+)`$/, '$1')) + stop;
  });
}

export function sentence(text: string): string {
  const line = prose(text);
  return /[.!?]$/.test(line) ? line : `${line}.`;
}

/** A line of a diff block, wrapped. Each part starts with its sign, so that none can close the block. */
export function diffLines(sign: '-' | '+' | '#', text: string): string {
  const parts = oneLine(text).match(new RegExp(`\\S.{0,${DIFF_WIDTH}}(?= |$)|\\S+`, 'g')) ?? [];
  return parts.map((part, index) => `${sign} ${index > 0 ? '  ' : ''}${part}`).join('\n');
}

/** As many items as fit in `budget` characters, then `rest` with the number left out. */
export function within(budget: number, items: string[], rest: (count: number) => string): string[] {
  let used = 0;
  const kept = items.filter((item) => {
    used += item.length + 4;
    return used <= budget;
  });
  return kept.length < items.length ? [...kept, rest(items.length - kept.length)] : kept;
}
