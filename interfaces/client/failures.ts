import { type Problem, SetupError, UsageError } from '../../engine/errors.js';

/** Turns a workflow's failure back into the error that its activity threw. */
export function rethrowPlainly(error: unknown): never {
  let cause = error as { cause?: unknown; type?: string; details?: unknown[]; message: string };
  while (cause.type !== 'UsageError' && cause.type !== 'SetupError' && cause.cause) cause = cause.cause as typeof cause;
  if (cause.type === 'UsageError') throw new UsageError((cause.details?.[0] as Problem[] | undefined) ?? cause.message);
  if (cause.type === 'SetupError') throw Object.assign(new SetupError('', ''), { message: cause.message });
  throw cause === error ? error : new Error(`${(error as Error).message}: ${cause.message}`, { cause: error });
}
