// The one rule for whether a request only reports on the visit, as analytics do, and is no part of the task.

const CERTAIN = /\/(?:analytics|telemetry|beacon)(?:\/|$)|\/(?:collect|metrics|rum|ping|heartbeat)\/?$/i;
/** Usually telemetry, but /track?number=LP205113 looks up a parcel. */
const LIKELY = /analytics|telemetry|beacon|\/track\/?$/i;
/** As often the task itself: POST /events may add a meeting to a calendar. */
const POSSIBLE = /\/(?:collect|metrics|logs?|events?|rum|ping|heartbeat)(?:\/|$)/i;

/**
 * `address` has no query. `carriesInput` says whether the request holds one of the run's inputs, which settles the
 * doubtful words. The guards leave it out, because "Duplicate" may send POST /events with no input and still be an
 * effect.
 */
export function isTelemetry(address: string, carriesInput?: boolean): boolean {
  if (CERTAIN.test(address)) return true;
  if (carriesInput) return false;
  return LIKELY.test(address) || (carriesInput === false && POSSIBLE.test(address));
}
