// Numbers as pages write them. A text that can be read in two ways is refused, with what would settle it.
// An exported script carries these functions as source, so they may use nothing but each other.
import { NUMBER_SCALE_FUNCTIONS, scaleAfter } from './number-scales.js';
import { NUMBER_SIGN_FUNCTIONS, signAround } from './number-signs.js';

export interface Notation {
  /** The field's own `locale`, which is never doubted. */
  locale?: string;
  /** What the page suggests. With several, they must agree. */
  languages?: string[];
  negative?: 'brackets' | 'CR' | 'DR';
}

/** `problem` continues the sentence 'total is "1.015", which …'. */
export type NumberReading = { value: number } | { problem: string };

/** Unicode keeps each script's ten digits together and in order, so a digit's value is its place in its run. */
function withPlainDigits(text: string): string {
  const plain = (digit: string): string => {
    let place = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - place - 1))) place++;
    return String(place % 10);
  };
  return text
    .replace(/\p{Cf}/gu, '')
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .replace(/(?![0-9])\p{Nd}/gu, plain)
    .replace(/(?<=\d)[’ʼ٬](?=\d)/g, "'")
    .replace(/\s+/g, ' ')
    .trim();
}

function isKnownLocale(tag: string): boolean {
  try {
    return Intl.NumberFormat.supportedLocalesOf(tag).length > 0;
  } catch {
    return false;
  }
}

/** What a locale means by a point or a comma. Undefined if it uses the mark for neither. */
function meaningOfMark(mark: string, locale: string): string | undefined {
  const parts = new Intl.NumberFormat(locale, { numberingSystem: 'latn' }).formatToParts(1234567.5);
  return parts.find(({ value }) => value === mark)?.type;
}

/** Many sites keep the `lang` of their template. "1.015 €" is not how English writes money, whatever the page says. */
function isForeignMoney(before: string, after: string, locale: string): boolean {
  const parts = new Intl.NumberFormat(locale, { style: 'currency', currency: 'EUR' }).formatToParts(1);
  const leads = parts.findIndex(({ type }) => type === 'currency') < parts.findIndex(({ type }) => type === 'integer');
  return leads ? /^ ?\p{Sc}/u.test(after) : /\p{Sc} ?$/u.test(before);
}

/** For the one shape that the digits do not settle: "1,015" or "1.015". */
function isDecimalMark(mark: string, before: string, after: string, notation: Notation): boolean | undefined {
  const { locale, languages = [] } = notation;
  // With nothing to go by the browser is American. Its "1,015" is everywhere, and three decimals are rare.
  if (!locale && languages.length === 0)
    return mark === ',' && !isForeignMoney(before, after, 'en') ? false : undefined;
  const [meaning, ...others] = (locale ? [locale] : languages).map((tag) => meaningOfMark(mark, tag));
  if (!meaning || others.some((other) => other !== meaning)) return undefined;
  if (meaning === 'group') return false;
  return !locale && languages.some((tag) => isForeignMoney(before, after, tag)) ? undefined : true;
}

function splitDigits(
  digits: string,
  isDecimal: (mark: string) => boolean | undefined,
): { whole: string; fraction: string } | { problem: string } {
  const [, head = '', mark = '', tail = ''] = /^(.*)([.,٫])(\d+)$/.exec(digits) ?? [];
  const hasFraction = /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits) ? isDecimal(mark) : mark !== '' && !head.includes(mark);
  if (hasFraction === undefined) {
    const readings = `${head}${tail} or ${head}.${tail}`;
    return { problem: `may be ${readings}. Give the field the site's locale, such as "locale: de" or "locale: en"` };
  }
  const whole = hasFraction ? head : digits;
  // Groups are of three digits, or of two before the last, as in India.
  if (!/^(\d*|[1-9]\d{0,2}([.,' ])(\d{3}\2)*\d{3}|[1-9]\d?(,\d\d)+,\d{3})$/.test(whole))
    return { problem: 'is not grouped as a number is. Read it as text, or pick the number with a pattern' };
  return { whole: whole.replace(/\D/g, ''), fraction: hasFraction ? tail : '' };
}

function keepsEveryDigit(value: number, digits: string): boolean {
  const significant = digits.replace(/^0+|0+$/g, '');
  if (significant === '') return true;
  return (
    significant.length <= 100 && value.toExponential(significant.length - 1).replace(/e.*|\D/g, '') === significant
  );
}

export function readNumber(written: string, given: Notation = {}): NumberReading {
  if (given.locale && !isKnownLocale(given.locale))
    return { problem: `cannot be read in the unknown locale "${given.locale}". Write one such as de or en-IN` };
  const notation = { ...given, languages: given.languages?.map((tag) => tag.replace('_', '-')).filter(isKnownLocale) };
  const text = withPlainDigits(written);
  const [found, second] = text.matchAll(
    /((?:(?<![\p{L}\d.,])[.,])?\d+(?:[.,'٫]\d+| \d{3}(?!\d))*)(?:[eE]([-+−]?\d+))?/gu,
  );
  if (!found) return { problem: 'is not a number' };
  if (second || /\d ?\p{No}|[¼-¾⅐-⅞]/u.test(text))
    return { problem: 'holds more than one number. Give the field a pattern that picks one' };
  const [all, digits = '', exponent] = found;
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + all.length)];

  const parts = splitDigits(digits, (mark) => isDecimalMark(mark, before, after, notation));
  if ('problem' in parts) return parts;
  const scale = scaleAfter(before, digits, after, notation.locale ?? notation.languages?.[0]);
  if ('problem' in scale) return scale;
  const sign = signAround(before, digits, scale.rest, notation.negative);
  if ('problem' in sign) return sign;

  const size = Number(`0${parts.whole}.${parts.fraction}e${scale.power + Number(exponent?.replace('−', '-') ?? 0)}`);
  const isTooLong = !exponent && scale.power === 0 && size > Number.MAX_SAFE_INTEGER;
  if (isTooLong || !keepsEveryDigit(size, parts.whole + parts.fraction))
    return { problem: 'has more digits than a number can hold. Read it with "type: string"' };
  return { value: sign.isNegative && size !== 0 ? -size : size };
}

export function parseNumber(text: string, notation?: Notation): number | undefined {
  const reading = readNumber(text, notation);
  return 'value' in reading ? reading.value : undefined;
}

/** All that `readNumber` calls, and itself. */
export const NUMBER_FUNCTIONS = [
  readNumber,
  withPlainDigits,
  isKnownLocale,
  meaningOfMark,
  isForeignMoney,
  isDecimalMark,
  splitDigits,
  keepsEveryDigit,
  ...NUMBER_SIGN_FUNCTIONS,
  ...NUMBER_SCALE_FUNCTIONS,
];
