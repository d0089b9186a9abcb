import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cronCalendars, longestGap } from '../../schedules/cron.js';

const HOUR = 3_600_000;

describe('cron lines', () => {
  it('become calendars, with a sixth field as seconds', () => {
    expect(cronCalendars('30 9-17 * * mon,7')).toMatchObject({
      calendars: [
        {
          second: [{ start: 0, end: 0 }],
          minute: [{ start: 30, end: 30 }],
          hour: [{ start: 9, end: 17 }],
          dayOfWeek: ['SUNDAY', 'MONDAY'],
        },
      ],
    });
    expect(cronCalendars('*/30 * * * * *')).toMatchObject({
      calendars: [{ second: [{ start: 0 }, { start: 30 }], minute: [{ start: 0, end: 59 }] }],
    });
  });

  it('keep the second Monday from becoming every Monday', () => {
    expect(cronCalendars('0 9 * * 1#2')).toMatchObject({
      calendars: [{ dayOfMonth: [{ start: 8, end: 14 }], dayOfWeek: ['MONDAY'] }],
    });
  });

  it.each([
    ['0 0 31 2 *', 'impossible'],
    ['61 * * * *', 'is not valid'],
    ['* * *', 'is not valid'],
    ['0 0 L * *', 'cannot express'],
    ['0 0 1 * mon', 'Keep one'],
  ])('refuse %s', (line, reason) => {
    expect(cronCalendars(line)).toEqual({ refused: expect.stringContaining(reason) });
  });

  it('know their longest gap over weekends and months', () => {
    expect(['0 9,17 * * 1-5', '0 0 1 * *', '0 0 * * 1#2'].map(longestGap)).toEqual([
      64 * HOUR,
      31 * 24 * HOUR,
      35 * 24 * HOUR,
    ]);
  });

  it('have the longest gap that listing every firing finds', () => {
    const some = (max: number): fc.Arbitrary<number[]> => fc.uniqueArray(fc.nat(max), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(some(59), some(23), some(6), (minutes, hours, days) => {
        const firings = days
          .flatMap((day) => [day, day + 7])
          .flatMap((day) =>
            hours.flatMap((hour) => minutes.map((minute) => (day * 24 + hour) * HOUR + minute * 60_000)),
          )
          .sort((a, b) => a - b);
        const gaps = firings.map((time, index) => time - (firings[index - 1] ?? time));
        expect(longestGap(`${minutes} ${hours} * * ${days}`)).toBe(Math.max(...gaps));
      }),
      { seed: 6 },
    );
  });
});
