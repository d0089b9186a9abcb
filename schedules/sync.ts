// Makes Temporal's Schedules match the contracts on the default branch.
import {
  type Client,
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
  type ScheduleOptions,
  type ScheduleSpecDescription,
} from '@temporalio/client';
import { FLAGS } from '../activities/flags.js';
import type { Project } from '../activities/project.js';
import type { Schedule } from '../engine/skill/contract.js';
import type { SampleRequest, SyncResult } from '../workflows/messages.js';
import { cronCalendars } from './cron.js';

/** After downtime, a sample that is later than this is dropped. Temporal's default would replay a year of them. */
const CATCH_UP_MS = 60_000;
const WRITES_AT_ONCE = 8;

/** Temporal does not give the cron line back, so what was asked for is kept in a calendar's comment. */
const labelOf = (spec?: Pick<ScheduleSpecDescription, 'calendars'>): string | undefined =>
  spec?.calendars?.[0]?.comment;

function scheduleFor({ names, settings }: Project, skill: string, { cron, timezone }: Schedule): ScheduleOptions {
  const parsed = cronCalendars(cron);
  if ('refused' in parsed) throw new Error(parsed.refused);
  const { jitter } = settings.durations;
  const comment = `${cron} in ${timezone}, up to ${jitter} ms late`.slice(-200);
  const request: SampleRequest = { skill };
  return {
    scheduleId: names.sample(skill),
    spec: { calendars: parsed.calendars.map((calendar) => ({ ...calendar, comment })), timezone, jitter },
    action: {
      type: 'startWorkflow',
      workflowType: 'sample',
      workflowId: names.sample(skill),
      taskQueue: names.queues.control,
      args: [request],
    },
    policies: { overlap: 'SKIP', catchupWindow: CATCH_UP_MS },
  };
}

/** The listing lags, so before anything is changed the Schedule itself is asked. */
async function apply(client: Client, wanted: ScheduleOptions): Promise<'created' | 'updated' | undefined> {
  try {
    await client.schedule.create(wanted);
    return 'created';
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
  }
  const handle = client.schedule.getHandle(wanted.scheduleId);
  if (labelOf((await handle.describe()).spec) === wanted.spec.calendars?.[0]?.comment) return undefined;
  // The spec is replaced whole, so there is one cadence. The state is kept, and with it an operator's pause.
  await handle.update(({ state }) => ({ spec: wanted.spec, action: wanted.action, policies: wanted.policies, state }));
  return 'updated';
}

async function remove(client: Client, scheduleId: string): Promise<boolean> {
  try {
    await client.schedule.getHandle(scheduleId).delete();
    return true;
  } catch (error) {
    if (error instanceof ScheduleNotFoundError) return false;
    throw error;
  }
}

export async function syncSchedules(project: Project, client: Client): Promise<SyncResult> {
  const { flags } = project.store;
  const commit = await project.repository.head({ fresh: true });
  const roster = await project.rosterAt(commit);
  const result: SyncResult = { commit, created: [], updated: [], removed: [], unchanged: 0, broken: [] };

  const prefix = project.names.sample('');
  const listed = new Map<string, string | undefined>();
  for await (const { scheduleId, spec } of client.schedule.list()) {
    if (scheduleId.startsWith(prefix)) listed.set(scheduleId.slice(prefix.length), labelOf(spec));
  }
  const known = await flags.list<number>(FLAGS.scheduledSince);
  const leftOver = new Set([...listed.keys(), ...known.keys()]);

  const waiting = [...roster];
  const failures: unknown[] = [];
  async function work(): Promise<void> {
    for (let entry = waiting.shift(); entry; entry = waiting.shift()) {
      const { name, schedule, problem } = entry;
      if (problem) result.broken.push(name);
      if (problem || schedule) leftOver.delete(name);
      if (!schedule) continue;
      const wanted = scheduleFor(project, name, schedule);
      const change =
        listed.get(name) === wanted.spec.calendars?.[0]?.comment
          ? undefined
          : await apply(client, wanted).catch((error) => void failures.push(error));
      if (change) result[change].push(name);
      else result.unchanged++;
      if (!known.has(name)) await flags.set(FLAGS.scheduledSince + name, Date.now());
    }
  }
  await Promise.all(Array.from({ length: WRITES_AT_ONCE }, work));

  for (const name of leftOver) {
    if (await remove(client, prefix + name)) result.removed.push(name);
    await flags.delete(FLAGS.scheduledSince + name);
  }
  const counts = { created: result.created.length, updated: result.updated.length, removed: result.removed.length };
  if (Object.values(counts).some(Boolean)) project.log.info({ commit, ...counts }, 'The Schedules changed.');
  // Thrown last, so that one Schedule that the server refuses does not stop the others.
  if (failures.length > 0) throw failures[0];
  return result;
}
