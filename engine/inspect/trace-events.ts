// Makes a trace's list of actions read like the playbook: steps and what they did, without Belay's own questions.

/** One line of a trace. Playwright does not publish its type, so only what is used here is named. */
export interface TraceEvent {
  type?: string;
  callId?: string;
  parentId?: string;
  class?: string;
  method?: string;
  params?: { expression?: string };
  snapshot?: { callId?: string; phase?: string };
  options?: Record<string, unknown>;
  [other: string]: unknown;
}

/** Playwright takes no snapshot for a group. These calls do nothing, and their snapshots become the step's. */
export const SNAPSHOT_CALLS = { before: '"belay: before the step"', after: '"belay: after the step"' };

/** Belay asks the page hundreds of questions in a step. These calls also carry saved logins, and texts cut short. */
const OWN_CALL =
  /^(eval|query|dispose|getProperty|jsonValue|contentFrame|frameElement|title|screenshot|setNetwork)|cookies|storageState|credentials|HTTPHeaders/i;
/** The others can hold a proxy's password, or a client certificate's key. */
const SHOWN_OPTIONS = ['viewport', 'deviceScaleFactor', 'isMobile', 'userAgent', 'locale', 'timezoneId'];

/** `errors` has, for each step in order, why it failed. */
export function stepsAndActions(events: TraceEvent[], errors: (string | undefined)[]): TraceEvent[] {
  const calls = new Map(events.filter(({ type }) => type === 'before').map((call) => [call.callId, call]));
  const steps = [...calls.values()].filter(({ method }) => method === 'tracingGroup').map(({ callId }) => callId);
  // A result may hold anything that the page has, and the arguments of a console message are in its text.
  return events.flatMap(({ result: _, stack: __, ...event }): TraceEvent[] => {
    const { type, callId, snapshot, options = {} } = event;
    if (type === 'screencast-frame') return [];
    if (type === 'console') return [{ ...event, args: [] }];
    if (type === 'context-options') {
      return [{ ...event, options: Object.fromEntries(SHOWN_OPTIONS.map((name) => [name, options[name]])) }];
    }
    // Every snapshot stays, because a later one refers to the parts of earlier ones by counting back.
    if (snapshot) {
      const call = calls.get(snapshot.callId);
      const { phase } = snapshot;
      const isTheSteps =
        (phase === 'before' || phase === 'after') && call?.params?.expression === SNAPSHOT_CALLS[phase];
      return [isTheSteps ? { ...event, snapshot: { ...snapshot, callId: call?.parentId } } : event];
    }
    const call = calls.get(callId);
    if (call && (call.class === 'Route' || OWN_CALL.test(call.method ?? ''))) return [];
    const message = type === 'after' ? errors[steps.indexOf(callId)] : undefined;
    return [message ? { ...event, error: { name: 'Error', message } } : event];
  });
}
