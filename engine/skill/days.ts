// Calendar days, written as YYYY-MM-DD.
import { DateTime, IANAZone } from 'luxon';

/** Without a locale, Luxon asks the system for one, which adds to the start of every command. */
const UTC = { zone: 'utc', locale: 'en' };

export function isTimezone(name: string): boolean {
  return name === 'UTC' || IANAZone.create(name).isValid;
}

/** The start of a day in UTC. It is not `isValid` for another spelling, or for a day such as 30 February. */
export function dayOf(text: string): DateTime {
  return /^\d{4}-\d\d-\d\d$/.test(text) ? DateTime.fromISO(text, UTC) : DateTime.invalid('Not YYYY-MM-DD');
}

/** The day on which a moment falls in a time zone. */
export function dayAt(moment: Date | number | string, zone = 'UTC'): string {
  return DateTime.fromJSDate(new Date(moment), { ...UTC, zone }).toISODate() ?? '';
}

export function daysBetween(earlier: string, later: string): number {
  return dayOf(later).diff(dayOf(earlier), 'days').days;
}
