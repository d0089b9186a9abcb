import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Fingerprint } from '../../engine/skill/anchors.js';
import { otherValues, variations } from '../../engine/verify/other-inputs.js';
import { shopSkill } from './shop.js';

const SEEDED = { seed: 1, numRuns: 200 };
const skill = shopSkill();

test('every other value differs from the one given, and has its type', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.string(), fc.stringMatching(/^[A-Z]{0,2}\d{1,4}$/), fc.integer(), fc.boolean()),
      (order) => {
        const { likeliest, awkward } = otherValues(skill, 'order', { order });
        expect(awkward).not.toEqual([]);
        for (const other of [likeliest, ...awkward]) {
          expect(other).not.toBe(order);
          expect(typeof other).toBe(typeof order);
        }
      },
    ),
    SEEDED,
  );
});

test('a varied trip is as long as the one given, and one of its days cannot be read as a month', () => {
  const DAY_MS = 86_400_000;
  const day = (count: number): string => new Date(count * DAY_MS).toISOString().slice(0, 10);
  fc.assert(
    fc.property(fc.integer({ min: 18_000, max: 25_000 }), fc.nat(60), (start, nights) => {
      const trips = variations(skill, { out: day(start), back: day(start + nights) });
      const lengths = trips.map(({ out, back }) => (Date.parse(String(back)) - Date.parse(String(out))) / DAY_MS);
      expect(lengths).toEqual([nights, nights]);
      expect(trips.some(({ out }) => Number(String(out).slice(8)) > 12)).toBe(true);
    }),
    SEEDED,
  );
});

test("an input that is chosen from a list is only given the list's other options, the oddest first", () => {
  const element = { options: ['', 'Paris', 'Rome', 'São Paulo', 'Oslo', '{{inputs.order}}'] } as Fingerprint;
  const choosing = { ...skill, anchors: { version: 1 as const, steps: { fill: { element } } } };
  expect(otherValues(choosing, 'order', { order: 'Oslo' })).toEqual({
    likeliest: 'São Paulo',
    awkward: ['São Paulo', 'Paris', 'Rome'],
  });
});
