import ms, { type StringValue } from 'ms';
import { z } from 'zod';

const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;

export const DurationText = z
  .string()
  .regex(DURATION, 'must be a duration with its unit, such as 500ms, 30s, 5m, 1h or 30d');

/** `text` has passed `DurationText`. */
export function millisecondsOf(text: string): number {
  return Math.round(ms(text as StringValue));
}

/** Written as 500ms, 30s, 5m, 1h or 30d, and read as milliseconds. */
export const Duration = DurationText.transform(millisecondsOf);
