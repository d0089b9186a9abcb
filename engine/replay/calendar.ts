// Picks a day from an open calendar, turning its months until that day is shown.

import { Info } from 'luxon';
import type { Located } from '../browser/locate.js';
import type { ShownMonth } from '../browser/page/calendar.js';
import { handleOf, tryAsk } from '../browser/page-calls.js';
import { settle, type Tab } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { dayOf } from '../skill/days.js';
import { clearSpellingOf, spellingsOf } from '../skill/spellings.js';

/** Ten years. */
const MOST_TURNS = 120;
const LATER = /next|[›>→»]/i;
const EARLIER = /prev|[‹<←«]/i;
const BY_YEAR = /year|super|[«»]|<<|>>/i;

const countOf = (year: number, month: number): number => year * 12 + month - 1;

/** As months since the year 0. A title is read in English and in the page's language. */
function monthOf({ titles }: ShownMonth, locale: string): number | undefined {
  const names = ['en', locale].flatMap((one) =>
    (['long', 'short'] as const).map((length) => Info.months(length, { locale: one })),
  );
  for (const title of titles) {
    const day = dayOf(clearSpellingOf(title)?.day ?? '');
    if (day.isValid) return countOf(day.year, day.month);
    const words: string[] = title.toLowerCase().match(/\p{L}+/gu) ?? [];
    const named = names.flatMap((all) =>
      all.flatMap((name, place) => (words.includes(name.toLowerCase()) ? place + 1 : [])),
    );
    const [[month, otherMonth], [year, otherYear]] = [new Set(named), new Set(title.match(/\b\d{4}\b/g))];
    if (month && year && !otherMonth && !otherYear) return countOf(Number(year), month);
  }
  return undefined;
}

/** False if no calendar is open, or the value is not YYYY-MM-DD. */
export async function pickDay(
  { frame, id }: Located,
  value: string,
  { tab, timeout }: { tab: Tab; timeout: number },
): Promise<boolean> {
  const day = dayOf(value);
  if (!day.isValid) return false;
  const wanted = countOf(day.year, day.month);
  const locale =
    (await tryAsk(frame, 'describe', id))?.languages.find((tag) => /^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag)) ?? 'en';
  const refuse = (why: string): StepFailure => new StepFailure('value-refused', `The calendar ${why} ${value}.`);
  const click = async (part: number): Promise<void> => {
    await (await handleOf(frame, part))?.click({ timeout });
    await settle(tab);
  };

  let gapBefore = Number.POSITIVE_INFINITY;
  for (;;) {
    const shown = (await tryAsk(frame, 'shownMonths')) ?? [];
    const months = shown.map((month) => monthOf(month, locale));
    if (months[0] === undefined) return false;
    const cell = shown[months.indexOf(wanted)]?.cells[day.day - 1];
    if (cell === 0) throw refuse('does not allow');
    if (cell) {
      await click(cell);
      const held = spellingsOf((await tryAsk(frame, 'value', id)) ?? '');
      if (held.length > 0 && !held.some((spelling) => spelling.day === value)) throw refuse('chose another day than');
      return true;
    }
    const gap = wanted - months[0];
    const turners = shown
      .flatMap((month) => month.turners)
      .filter(([, words]) => (gap > 0 ? LATER : EARLIER).test(words));
    const [turner] = turners.find(([, words]) => !BY_YEAR.test(words)) ?? turners[0] ?? [];
    if (!turner || Math.abs(gap) >= gapBefore || Math.abs(gap) > MOST_TURNS) throw refuse('cannot be turned to');
    gapBefore = Math.abs(gap);
    await click(turner);
  }
}
