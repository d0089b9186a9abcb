import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { SetupError, UsageError } from '../engine/errors.js';

/** Cancellation reaches an activity only in the reply to a heartbeat, so they are frequent. */
const HEARTBEAT_MS = 500;

/** Mistakes of the user's and missing set-up end the activity for good. Anything else is retried. */
export function classify(error: unknown): unknown {
  if (error instanceof UsageError) return ApplicationFailure.nonRetryable(error.message, error.name, error.problems);
  if (error instanceof SetupError) return ApplicationFailure.nonRetryable(error.message, error.name);
  return error;
}

/** Does long work inside an activity. `signal` aborts when it is cancelled, has timed out, or its worker stops. */
export async function withHeartbeat<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const context = Context.current();
  const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  try {
    return await work(context.cancellationSignal);
  } catch (error) {
    throw context.cancellationSignal.aborted ? context.cancellationSignal.reason : classify(error);
  } finally {
    clearInterval(beating);
  }
}
