import { z } from 'zod';

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

export const DurationText = z
  .string()
  .regex(DURATION, 'must be a duration with its unit, such as 500ms, 30s, 5m, 1h or 30d');

export function millisecondsOf(text: string): number {
  const [, amount, unit = ''] = DURATION.exec(text) ?? [];
  return Math.round(Number(amount) * (MILLISECONDS[unit] ?? 0));
}

/** Written as 500ms, 30s, 5m, 1h or 30d, and read as milliseconds. */
export const Duration = DurationText.transform(millisecondsOf);
