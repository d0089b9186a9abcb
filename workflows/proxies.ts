// How workflows reach activities: which queue, how long, how often.
import {
  ActivityFailure,
  type ActivityInterfaceFor,
  type ActivityOptions,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  rootCause,
  sleep,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { BrowserActivities, ControlActivities } from '../activities/index.js';
import type { Durations } from './messages.js';
import { type Names, namesOf } from './names.js';

export { PRIORITY } from './messages.js';

export interface Proxies {
  durations: Durations;
  control: ActivityInterfaceFor<ControlActivities>;
  browser: ActivityInterfaceFor<BrowserActivities>;
}

/** Over an hour of retries, which outlasts a restart of the database, or one of GitHub's rate limits. */
const PATIENT_ATTEMPTS = 70;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10_000;

/** Quick reads, done inside the workflow task, which saves two trips through the server. */
export const local = proxyLocalActivities<Pick<ControlActivities, 'durations' | 'planRun'>>({
  startToCloseTimeout: '2m',
  retry: { maximumAttempts: 10, maximumInterval: '30s' },
});

/** A workflow's id begins with its project's name, which gives it all the other names. */
export function names(): Names {
  const [project = ''] = workflowInfo().workflowId.split('/');
  return namesOf(project);
}

export function proxies(durations: Durations, priorityKey: number, attempts = PATIENT_ATTEMPTS): Proxies {
  const shared: ActivityOptions = {
    heartbeatTimeout: durations.heartbeat,
    startToCloseTimeout: durations.session,
    priority: { priorityKey },
  };
  return {
    durations,

    control: proxyActivities({ ...shared, retry: { maximumAttempts: attempts, maximumInterval: '1m' } }),
    browser: proxyActivities({
      ...shared,
      taskQueue: names().queues.browser,
      retry: { maximumAttempts: 8, maximumInterval: '30s' },
      // A cancelled run is not over until its browser has closed.
      cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    }),
  };
}

/** The type of the error that an activity threw, such as SetupError. */
export function typeOf(error: unknown): string | undefined {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  return (cause instanceof ApplicationFailure && cause.type) || undefined;
}

export function reasonOf(error: unknown): string {
  return rootCause(error) ?? String(error);
}

/** Lets a cancellation through, and a bug in a workflow, which must stop the task and not become an outcome. */
export function rethrowUnlessFailure(error: unknown): void {
  if (isCancellation(error) || !(error instanceof TemporalFailure)) throw error;
}

/** Waits here, and not in one of a worker's browser slots, while a site or account is at its limit. */
export async function retryWhileBusy<T>(activity: () => Promise<T>): Promise<T> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await activity();
    } catch (error) {
      if (typeOf(error) !== 'Busy') throw error;
    }
    await sleep(Math.ceil(pause * (0.5 + Math.random())));
  }
}
