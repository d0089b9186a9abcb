// Whether the text around some digits makes them negative. An exported script carries these functions as source.

type Sign = { isNegative: boolean } | { problem: string };

/** Every currency becomes ¤ and every kind of minus a hyphen, so that the rules need to know only those. */
function withPlainSigns(text: string): string {
  const codes = Intl.supportedValuesOf('currency');
  return text
    .replace(/[\p{Pd}−⁻₋˗➖]/gu, '-')
    .replace(/(?<!\p{L})\p{Lu}{0,3}\p{Sc}(?:\p{Lu}{1,2}(?!\p{L}))?|\p{Sc}/gu, '¤')
    .replace(/(?<!\p{L})[A-Z]{3}(?!\p{L})/gu, (code) => (codes.includes(code) ? '¤' : code));
}

/** Undefined where a dash may be a minus or may only join or part words, as in "INV-204" and "Total - 5". */
function hasMinus(before: string, after: string): boolean | undefined {
  // Up to three letters may be a currency that has no sign, such as kr or Rp.
  const [, lead, gap, unit] = /^(.*)-( ?)(¤|\p{L}{1,3}\.?)? ?$/u.exec(before) ?? [];
  if (lead !== undefined) {
    if (/(^|[:=(¤]) ?$/.test(lead) || (!gap && lead.endsWith(' '))) return true;
    return unit && unit !== '¤' ? false : undefined;
  }
  // In "12,-" the dash stands for no cents, and in "5-star" and "5 - good" it leads to a word.
  if (/^ ?(?:[¤%]|\p{L}{1,3}\.?)? ?-(?: ?¤)?\)?$/u.test(after)) return true;
  return /^- /.test(after) || /^-[^ ]/.test(before) ? undefined : false;
}

/** Accountants put a loss in brackets, and everyone else a count or an aside. */
function bracketSign(before: string, digits: string, after: string, areNegative: boolean): Sign {
  const [opening, lead = ''] = /^(.*)\( ?(?:¤|\p{L}{1,3}\.?)? ?$/u.exec(before) ?? [];
  const [closing, unit = '', rest = ''] = /^ ?([¤%]|\p{L}{1,3}\.?)? ?\)(.*)$/u.exec(after) ?? [];
  if (opening === undefined || closing === undefined) return { isNegative: false };
  const hasWords = /\p{L}/u.test(lead);
  const isMoney = (before + after).includes('¤');
  const isAmount = isMoney || (unit === '' && /[.,]\d\d?$/.test(digits));
  const standsAlone = (!hasWords || /: ?¤? ?$/.test(lead)) && !/\p{L}/u.test(rest);
  if (areNegative || (isAmount && standsAlone)) return { isNegative: true };
  if (hasWords && !standsAlone && !isMoney && /^\d+$/.test(digits)) return { isNegative: false };
  return {
    problem: 'may or may not be negative. Give the field "negative: brackets", or a pattern that leaves them out',
  };
}

export function signAround(rawBefore: string, digits: string, rawAfter: string, negative?: string): Sign {
  const [before, after] = [withPlainSigns(rawBefore), withPlainSigns(rawAfter)];
  const minus = hasMinus(before, after);
  // A falling arrow may be the sign or only the trend, and Japanese accounts mark a loss with a rising one.
  if (minus === undefined || (!minus && /[▼▽▲△↓][ ¤]*$/.test(before)))
    return { problem: 'has a mark that may or may not be a minus. Give the field a pattern that picks the number' };
  const side = /^[ ¤).]*([CD])[RB]\b/i.exec(after) ?? /\b([CD])R[ ¤.:(]*$/i.exec(before);
  if (side) {
    // A credit is money that you have on a bank statement, and less than nothing to pay on a bill.
    if (minus || (negative !== 'CR' && negative !== 'DR'))
      return { problem: 'is a credit or a debit. Say which is below zero, with "negative: DR" or "negative: CR"' };
    return { isNegative: side[1]?.toUpperCase() === negative[0] };
  }
  return minus ? { isNegative: true } : bracketSign(before, digits, after, negative === 'brackets');
}

export const NUMBER_SIGN_FUNCTIONS = [signAround, withPlainSigns, hasMinus, bracketSign];
