// Days as pages spell them, such as 4 March 2026. A format has the letters YYYY, YY, MMMM, MMM, MM, M, DD and D.
import { DateTime } from 'luxon';
import { dayOf } from './days.js';

export interface Spelling {
  format: string;
  /** As YYYY-MM-DD. */
  day: string;
}

/** Only these letters are parts of a date, so a format may hold other words. */
const PART = /(YYYY|YY|M{1,4}|DD?)/g;
const luxonPart = (part: string): string => (part[0] === 'M' ? part : part.toLowerCase());

/** The padded form comes first: 14/10/2026 fits both, and figures are more often padded than not. */
const FORMATS = [
  ...['YYYY-MM-DD', 'YYYY/MM/DD', 'YYYY.MM.DD', 'YYYY/M/D'],
  ...['/', '.', '-'].flatMap((mark) =>
    ['DD MM YYYY', 'MM DD YYYY', 'D M YYYY', 'M D YYYY'].map((format) => format.replaceAll(' ', mark)),
  ),
  ...['D MMMM YYYY', 'DD MMMM YYYY', 'MMMM D, YYYY', 'MMMM DD, YYYY'].flatMap((long) => [long, long.replace('M', '')]),
  ...['DD-MMM-YYYY', 'MMM D YYYY'],
];

/** Nothing, if `day` is not YYYY-MM-DD. */
export function writeDay(day: string, format: string): string | undefined {
  const date = dayOf(day);
  return date.isValid ? format.replace(PART, (part) => date.toFormat(luxonPart(part))) : undefined;
}

/** As YYYY-MM-DD, or nothing if the text is not a day in that format. Padding may differ. */
export function readDay(text: string, format: string): string | undefined {
  const parts = format
    .split(PART)
    .map((part, place) => (place % 2 ? luxonPart(part.replace(/^([MD])\1$/, '$1')) : part && `'${part}'`));
  return DateTime.fromFormat(text.trim(), parts.join(''), { zone: 'utc', locale: 'en' }).toISODate() ?? undefined;
}

/** Every way to read the text as a day. 04/03/2026 has two. */
export function spellingsOf(text: string): Spelling[] {
  if (text.length > 20 || !/\d{4}/.test(text) || !/\w\W+\w+\W+\w/.test(text)) return [];
  return FORMATS.flatMap((format) => {
    const day = readDay(text, format);
    return day && writeDay(day, format) === text.trim() ? { format, day } : [];
  });
}

/** The spelling of a text that can mean only one day. */
export function clearSpellingOf(text: string): Spelling | undefined {
  const [first, ...others] = spellingsOf(text);
  const order = ({ format }: Spelling): boolean => format.indexOf('D') < format.indexOf('M');
  return first && others.every((other) => order(other) === order(first)) ? first : undefined;
}

/** Whether a page's text spells the day that an input clearly names. */
export function spellsDay(text: string, input: string): boolean {
  const day = /\d{4}/.test(text) && clearSpellingOf(input)?.day;
  return !!day && spellingsOf(text).some((spelling) => spelling.day === day);
}
