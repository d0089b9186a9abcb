// Every skill's health, from the default branch and the store. It needs no Temporal.
import type { Schedule } from '../engine/skill/contract.js';
import type { IncidentRecord, SkillSummary } from '../engine/store/records.js';
import { hasEnded } from '../workflows/heal/status.js';
import { FLAGS } from './flags.js';
import type { Project } from './project.js';
import type { RosterEntry } from './roster.js';

/** Worst first. */
export const HEALTHS = [
  'invalid',
  'needs-human',
  'failing',
  'stale',
  'waiting',
  'healing',
  'proposed',
  'degraded',
  'paused',
  'unknown',
  'healthy',
] as const;
export type SkillHealth = (typeof HEALTHS)[number];

export interface SkillStatus extends Omit<SkillSummary, 'skill'> {
  name: string;
  health: SkillHealth;
  /** Why it is not healthy. */
  reason?: string;
  /** Its steps work, and a sample's answer has moved. The health `stale` means that samples have stopped. */
  staleSample?: boolean;
  goal?: string;
  site?: string;
  schedule?: Schedule;
  effects: string[];
  paused: boolean;
  pullRequest?: string;
}

export interface FleetStatus {
  project: string;
  commit: string;
  skills: SkillStatus[];
  incidents: IncidentRecord[];
  /** Why each paused account is paused. */
  pausedAccounts: Record<string, string>;
  spendStopped: boolean;
}

export interface Circumstances {
  now: number;
  jitterMs: number;
  /** Why its samples are paused. */
  paused?: string;
  /** When its Schedule was made or last resumed. */
  scheduledSince?: number;
}

/** Time for a sample to wait for a browser and run. */
const SAMPLE_ALLOWANCE_MS = 60_000;

/** Stale is two scheduled samples missed. */
function isStale({ gapMs }: RosterEntry, summary: SkillSummary | undefined, when: Circumstances): boolean {
  const lastSign = summary?.lastSampleAt ?? when.scheduledSince ?? summary?.recent.at(-1)?.startedAt;
  if (gapMs === undefined || lastSign === undefined) return false;
  return when.now - lastSign > 2 * gapMs + Math.min(when.jitterMs, gapMs) + SAMPLE_ALLOWANCE_MS;
}

export function judgeHealth(
  entry: RosterEntry,
  summary: SkillSummary | undefined,
  when: Circumstances,
): Pick<SkillStatus, 'health' | 'reason' | 'staleSample'> {
  if (entry.problem) return { health: 'invalid', reason: entry.problem };
  const heal = summary?.heal;
  if (heal && !hasEnded(heal)) {
    const health = heal.status === 'closed' ? 'needs-human' : (heal.status as SkillHealth);
    return { health, reason: heal.reason, ...(heal.cause === 'input' && heal.failure?.stale && { staleSample: true }) };
  }
  const last = summary?.recent[0];
  const cleared = last && heal && last.startedAt <= (heal.endedAt ?? 0);
  if (last && !last.good && !cleared)
    return {
      health: 'failing',
      reason: `Its last ${last.kind} ${last.outcome === 'failed' ? '' : 'was '}${last.outcome}.`,
    };
  if (when.paused !== undefined) return { health: 'paused', reason: when.paused };
  if (isStale(entry, summary, when)) return { health: 'stale', reason: 'Its scheduled samples have stopped.' };
  if (!last) return { health: 'unknown', reason: 'It has not run yet.' };
  if (last.degraded && !cleared) return { health: 'degraded', reason: 'Its fast route failed, and its steps served.' };
  return { health: 'healthy' };
}

export async function fleetStatus(project: Project, now = Date.now()): Promise<FleetStatus> {
  const { store, repository, settings } = project;
  const commit = await repository.head();
  const [roster, summaries, incidents, pausedSkills, pausedAccounts, scheduledSince, spendStopped] = await Promise.all([
    project.rosterAt(commit),
    store.summaries(now),
    store.incidents.list({ status: 'open', limit: Infinity }),
    store.flags.list<string>(FLAGS.pausedSkill),
    store.flags.list<string>(FLAGS.pausedAccount),
    store.flags.list<number>(FLAGS.scheduledSince),
    store.spend.isStopped(),
  ]);
  const skills = roster.map((entry): SkillStatus => {
    const { name, goal, site, schedule, effects } = entry;
    const summary = summaries.get(name);
    const { skill: _, ...history } = summary ?? { skill: name, recent: [], spendUsd: 0 };
    const paused = pausedSkills.get(name);
    const when = { now, jitterMs: settings.durations.jitter, paused, scheduledSince: scheduledSince.get(name) };
    const pullRequest = summary?.proposal?.url ?? summary?.incident?.url;
    const health = judgeHealth(entry, summary, when);
    return { name, ...health, goal, site, schedule, effects, paused: paused !== undefined, pullRequest, ...history };
  });
  return {
    project: settings.project,
    commit,
    skills,
    incidents,
    pausedAccounts: Object.fromEntries(pausedAccounts),
    spendStopped,
  };
}
