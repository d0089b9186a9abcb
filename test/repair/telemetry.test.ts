import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWrite, matters } from '../../engine/anchors/requests.js';
import { isTelemetry } from '../../engine/anchors/telemetry.js';

test.each([
  ['POST /g/collect?q={{inputs.city}}', false],
  ['POST /analytics/page', false],
  ['POST /v1/track', false],
  ['POST /api/event', false],
  ['GET /api/track?number={{inputs.number}}', true],
  ['POST /events?title={{inputs.title}}', true],
  ['POST /orders', true],
])('%s is part of what a step achieved: %s', (signature, expected) => {
  expect(matters(signature)).toBe(expected);
  expect(isWrite(signature)).toBe(expected && signature.startsWith('POST'));
});

test('the guards excuse a write only for words that rarely name a task', () => {
  expect(['/v1/track', '/g/collect', '/app-analytics'].filter((path) => !isTelemetry(path))).toEqual([]);
  expect(['/events', '/logs/7', '/collect/parcel', '/track/7/delete'].filter((path) => isTelemetry(path))).toEqual([]);
});

test('carrying an input never makes a request more like telemetry', () => {
  const words = fc.constantFrom('api', 'track', 'events', 'log', 'collect', 'beacons', 'analytics', 'orders', '7', '');
  fc.assert(
    fc.property(fc.array(words, { maxLength: 4 }), (segments) => {
      const verdicts = [true, undefined, false].map((carries) =>
        Number(isTelemetry(`/${segments.join('/')}`, carries)),
      );
      expect(verdicts).toEqual(verdicts.toSorted());
    }),
    { seed: 1, numRuns: 500 },
  );
});
