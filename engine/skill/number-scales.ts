// The words that multiply a number, as in 1.2k, 3 Mio. and 5万. An exported script carries these functions as source.

/** `rest` is the text after the word. */
type Scale = { power: number; rest: string } | { problem: string };

/** Each word that Intl writes for a locale's large numbers, in lower case, with its power of ten. One that goes before the digits ends in " #". */
function scalesOf(locale: string): Map<string, number> {
  // Kept on the function, since a script gets no variable of this file.
  const holder = scalesOf as { known?: Map<string, Map<string, number>> };
  holder.known ??= new Map();
  const scales = holder.known.get(locale) ?? new Map<string, number>();
  if (scales.size > 0) return scales;
  for (const compactDisplay of ['short', 'long'] as const) {
    const format = new Intl.NumberFormat(locale, { notation: 'compact', compactDisplay, numberingSystem: 'latn' });
    for (let power = 3; power <= 12; power++) {
      // Some languages have a form of the word for each of these.
      for (const count of [1, 1.5, 2, 5]) {
        const parts = format.formatToParts(count * 10 ** power);
        const at = parts.findIndex(({ type }) => type === 'integer');
        const textOf = (some: Intl.NumberFormatPart[], kind: string): string[] =>
          some.flatMap(({ type, value }) =>
            type === kind
              ? value
                  .toLowerCase()
                  .replace(/\p{Cf}|[.॰]$/gu, '')
                  .replace(/\s/g, ' ')
              : [],
          );
        const [word] = textOf(parts.slice(at), 'compact');
        const length = textOf(parts, 'integer').join('').length;
        const [leading] = textOf(parts.slice(0, Math.max(0, at)), 'compact');
        if (leading) scales.set(`${leading} #`, power);
        else if (word && at >= 0 && !scales.has(word)) scales.set(word, power + 1 - length);
      }
    }
  }
  holder.known.set(locale, scales);
  return scales;
}

/** Whether a word multiplies in some widely used language. Short ones are more often units, as "mi" and "ml" are. */
function isScaleElsewhere(word: string): boolean {
  if (/^[a-z]{1,2}$/.test(word)) return /^(bn|mn|tn)$/.test(word);
  const languages = 'en de fr es pt it nl pl cs sv da fi ro hu tr ru uk el ar he hi th vi id ja ko zh zh-TW'.split(' ');
  return /^(tsd|lakhs?|crores?|[十百千].*)$/.test(word) || languages.some((tag) => scalesOf(tag).has(word));
}

/** One letter is as often a unit: 5 m, 512B, 300 K. */
function letterPower(letter: string, isJoined: boolean, isMoney: boolean, hasFraction: boolean, locale: string) {
  const lower = letter.toLowerCase();
  const power = scalesOf(locale).get(lower) ?? { k: 3, m: 6 }[lower];
  if (power === undefined) return /[BT]/.test(letter) && (isJoined || isMoney) ? undefined : 0;
  if (isMoney || letter === 'k' || (isJoined && /[KM]/.test(letter))) return power;
  if (letter === lower) return isJoined || (!locale.startsWith('en') && scalesOf(locale).has(lower)) ? undefined : 0;
  return hasFraction && (isJoined || !locale.startsWith('en')) ? power : undefined;
}

export function scaleAfter(before: string, digits: string, after: string, locale = 'en'): Scale {
  const [whole = '', gap, written = ''] = /^( ?)([\p{L}\p{M}]+)\.?/u.exec(after) ?? [];
  const leading = /[\p{L}\p{M}]+(?=\.? ?$)/u.exec(before)?.[0];
  if (leading && scalesOf(locale).has(`${leading.toLowerCase()} #`))
    return { problem: `is multiplied by its "${leading}". Give the field a pattern that picks the digits alone` };
  if (written === '') return { power: 0, rest: after };
  // Chinese, Japanese and Korean put no space between the word and the unit after it.
  const word = (/^[万萬億亿兆천만억조]+|^千(?![万萬])/.exec(written)?.[0] ?? written).toLowerCase();
  const rest = after.slice(whole.length);
  const own = scalesOf(locale);
  const startsWith = (words: string): boolean =>
    words.includes(' ') && `${after.trim().toLowerCase()} `.startsWith(`${words} `);
  const phrase = [...own.keys()].findLast(startsWith);
  if (phrase) return { power: own.get(phrase) ?? 0, rest: after.trim().slice(phrase.length) };
  const isMoney = /\p{Sc}[ (\p{Pd}−]*$|\b[A-Z]{3} ?$/u.test(before) || /^ ?(\p{Sc}|[A-Z]{3}\b)/u.test(rest);
  let power = own.get(word) ?? (locale.startsWith('en') ? { bn: 9, mn: 6, tn: 12 }[word] : undefined);
  if (/^[a-z]$/.test(word)) power = letterPower(written, !gap, isMoney, /[.,]/.test(digits), locale);
  else if (typeof power !== 'number') {
    const mayScale = isScaleElsewhere(word) || (isMoney && /^(mm|[mb]il+n?|[mb]ln)$/.test(word));
    power = mayScale ? undefined : 0;
  }
  // Spanish says "mil millones" for a thousand million.
  const [, next] = /^ ?([\p{L}\p{M}]+)/u.exec(rest) ?? [];
  if (power === undefined || (power > 0 && next && own.has(next.toLowerCase()))) {
    const fix = "Give the field the site's locale, or a pattern that picks the digits alone";
    return { problem: `may or may not be multiplied by its "${written}". ${fix}` };
  }
  return { power, rest: power > 0 ? rest : after };
}

export const NUMBER_SCALE_FUNCTIONS = [scaleAfter, scalesOf, isScaleElsewhere, letterPower];
