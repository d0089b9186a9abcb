import fc from 'fast-check';
import { expect, it } from 'vitest';
import { requestDigestOf } from '../../activities/run/plan.js';
import { judgeHealth } from '../../activities/status.js';
import type { RunBrief, SkillSummary } from '../../engine/store/records.js';

const HOUR = 3_600_000;
const SEEDED = { seed: 7, numRuns: 300 };
const hourly = { name: 'price', effects: [], gapMs: HOUR };

function summary(startedAt: number, run: Partial<RunBrief> = {}, more: Partial<SkillSummary> = {}): SkillSummary {
  const last: RunBrief = {
    id: 'r',
    kind: 'sample',
    outcome: 'passed',
    good: true,
    degraded: false,
    durationMs: 1,
    startedAt,
  };
  return { skill: 'price', spendUsd: 0, recent: [{ ...last, ...run }], lastSampleAt: startedAt, ...more };
}

it('never calls a skill healthy once its samples have stopped, even if callers still pass', () => {
  const silence = fc.integer({ min: 3.1 * HOUR, max: 10_000 * HOUR });
  fc.assert(
    fc.property(silence, fc.nat(100 * HOUR), fc.boolean(), (now, jitterMs, everSampled) => {
      const calls = summary(now, { kind: 'run' }, { lastSampleAt: everSampled ? 0 : undefined });
      expect(judgeHealth(hourly, calls, { now, jitterMs, scheduledSince: 0 }).health).toBe('stale');
    }),
    SEEDED,
  );
});

it('calls a skill healthy while its samples keep coming, and one with no schedule however old its run', () => {
  fc.assert(
    fc.property(fc.nat(2 * HOUR), (age) => {
      expect(judgeHealth(hourly, summary(0), { now: age, jitterMs: 0 }).health).toBe('healthy');
      expect(judgeHealth({ name: 'price', effects: [] }, summary(0), { now: age * 1000, jitterMs: 0 }).health).toBe(
        'healthy',
      );
    }),
    SEEDED,
  );
});

it('shows a failure until a heal has ended after it, and a pause does not hide one', () => {
  const failed = { good: false, outcome: 'failed' } as const;
  const healedAt = (endedAt: number): Partial<SkillSummary> => ({
    heal: { id: 'h', skill: 'price', site: 'shop', status: 'healthy', tried: [], startedAt: 0, endedAt },
  });
  const when = { now: 30, jitterMs: 0 };
  expect(judgeHealth(hourly, summary(10, failed, healedAt(5)), when).health).toBe('failing');
  expect(judgeHealth(hourly, summary(10, failed, healedAt(20)), when).health).toBe('healthy');
  expect(judgeHealth(hourly, summary(10, failed), { ...when, paused: 'By hand' }).health).toBe('failing');
});

it("tells requests apart by their inputs' values, and not by their order", () => {
  const inputs = fc.dictionary(fc.stringMatching(/^[a-z]{1,4}$/), fc.string(), { minKeys: 1 });
  fc.assert(
    fc.property(inputs, (given) => {
      const reversed = Object.entries(given).reverse();
      const [name = '', value] = reversed[0] ?? [];
      expect(requestDigestOf({ inputs: Object.fromEntries(reversed) })).toBe(requestDigestOf({ inputs: given }));
      expect(requestDigestOf({ inputs: { ...given, [name]: `${value}!` } })).not.toBe(
        requestDigestOf({ inputs: given }),
      );
    }),
    SEEDED,
  );
});
