import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { resolveInputs } from '../../engine/skill/inputs.js';
import { problemsOf } from './shop.js';

const dated = { inputs: { day: { type: 'date' as const } } };

describe('inputs', () => {
  const inputs = {
    city: { type: 'string', enum: ['Oslo', 'Rome'] },
    count: { type: 'number', default: 1 },
    gift: { type: 'boolean', default: false },
  } satisfies Parameters<typeof resolveInputs>[0]['inputs'];

  it('takes defaults, and reads texts as their declared types', () => {
    expect(resolveInputs({ inputs }, { city: 'Oslo', gift: 'yes' })).toEqual({ city: 'Oslo', count: 1, gift: true });
  });

  it('reports every wrong input at once', () => {
    expect(
      problemsOf(() => resolveInputs({ inputs }, { cty: 'Oslo', count: '1,5' })).map(({ message }) => message),
    ).toEqual([
      'The skill has no input "cty". Did you mean "city"?',
      'The input "city" is required, and has no default.',
      'The input "count" must be a number, such as 12 or 3.5, not "1,5".',
    ]);
    expect(() => resolveInputs({ inputs }, { city: 'Bern' })).toThrow('must be one of Oslo, Rome');
  });

  it.each([
    ['today', 'UTC', '2027-01-31'],
    ['today', 'Asia/Tokyo', '2027-02-01'],
    ['today+1m', 'UTC', '2027-02-28'],
    ['tomorrow - 2w', 'UTC', '2027-01-18'],
  ])('resolves %s in %s', (day, timezone, resolved) => {
    expect(resolveInputs(dated, { day }, { now: '2027-01-31T20:00Z', timezone })).toEqual({ day: resolved });
  });

  it.each(['01/02/2027', '2027-02-30', 'soon'])('refuses the date %s', (day) => {
    expect(() => resolveInputs(dated, { day })).toThrow('written as YYYY-MM-DD');
  });

  it('counts days exactly, and keeps a resolved date on a later day', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 4e12 }), fc.nat(999), (now, days) => {
        const first = resolveInputs(dated, { day: `today+${days}d` }, { now });
        expect(first.day).toBe(new Date(now + days * 86_400_000).toISOString().slice(0, 10));
        expect(resolveInputs(dated, first, { now: now + 1e10 })).toEqual(first);
      }),
      { seed: 5 },
    );
  });
});
