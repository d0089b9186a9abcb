// A skill's baseline in the store: the cases that were generated for it, and what its recent runs add.
import ms from 'ms';
import type { KeptPage } from '../engine/browser/report.js';
import { messageOf } from '../engine/errors.js';
import type { Skill } from '../engine/skill/skill.js';
import type { ArtifactRef, RunRecord } from '../engine/store/records.js';
import type { Baseline, KnownCase, Receipt } from '../engine/verify/baseline.js';
import { FLAGS } from './flags.js';
import type { Project } from './project.js';
import { playbookDigestOf, type StampedRun, stepsDigestOf } from './records.js';

interface Saved {
  ref: ArtifactRef;
  at: number;
}

const RENEW_AFTER_MS = ms('7d');
const KEPT_MS = ms('90d');
const RECENT_CALLS = 50;

/** A baseline is of one version of the steps, so a draft in a working tree does not replace production's. */
function keyOf(skill: Skill): string {
  return `${skill.name}/${stepsDigestOf(skill)}`;
}

export async function saveBaseline({ store }: Project, skill: Skill, baseline: Baseline): Promise<void> {
  const ref = await store.artifacts.putJson(`baselines/${keyOf(skill)}.json`, baseline);
  await store.flags.set(FLAGS.baseline + keyOf(skill), { ref, at: Date.now() } satisfies Saved, { ttlMs: KEPT_MS });
}

/** After a sample of production has passed. The sample's result does not depend on it. */
export async function renewBaseline(project: Project, skill: Skill, signal: AbortSignal): Promise<void> {
  const saved = await project.store.flags.get<Saved>(FLAGS.baseline + keyOf(skill));
  if (saved && Date.now() - saved.at < RENEW_AFTER_MS) return;
  try {
    const { takeBaseline } = await import('../engine/verify/baseline.js');
    await saveBaseline(project, skill, await takeBaseline(await project.browserEnv(), skill, signal));
  } catch (error) {
    project.log.warn({ skill: skill.name, reason: messageOf(error) }, 'Its baseline was not renewed.');
  }
}

/** Nothing, for a file that has expired. */
async function jsonAt<T>({ store }: Project, ref: ArtifactRef | undefined): Promise<T | undefined> {
  const bytes = ref && (await store.artifacts.get(ref));
  return bytes ? JSON.parse(new TextDecoder().decode(bytes)) : undefined;
}

async function receiptOf(project: Project, run: RunRecord | undefined): Promise<Receipt | undefined> {
  const pages = await jsonAt<KeptPage[]>(project, run?.keptPages);
  return run && pages && { inputs: run.inputs, pages };
}

/** The calls that production's version of the steps has served, newest first. */
export async function recentCalls({ store }: Project, skill: Skill): Promise<RunRecord[]> {
  const filter = { skill: skill.name, kind: 'run', production: true, limit: RECENT_CALLS } as const;
  const runs: StampedRun[] = await store.runs.list(filter);
  const digest = playbookDigestOf(skill);
  return runs.filter(({ playbookDigest }) => playbookDigest === digest);
}

export async function baselineOf(project: Project, skill: Skill): Promise<Baseline> {
  const saved = await project.store.flags.get<Saved>(FLAGS.baseline + keyOf(skill));
  const taken = await jsonAt<Baseline>(project, saved?.ref);
  const calls = await recentCalls(project, skill);
  const passed = calls.filter(({ outcome }) => outcome === 'passed');
  // A call is tried again only if it changed nothing, and if the store has its inputs whole.
  const repeatable = passed.filter(
    ({ effects, downloads, inputs, outputRef }) =>
      !effects[0] && !downloads[0] && !outputRef && !JSON.stringify(inputs).includes('[secret:'),
  );
  const latest = calls.find(({ keptPages }) => keptPages);
  const stepId = latest?.failure?.stepId;
  const failed = stepId && (await receiptOf(project, latest));
  return {
    effect: taken?.effect,
    cases: [
      ...repeatable.map(({ inputs, output }): KnownCase => ({ inputs, output, from: 'call' })),
      ...(taken?.cases ?? []),
    ],
    receipts: {
      passed: await receiptOf(
        project,
        passed.find(({ keptPages }) => keptPages),
      ),
      failed: failed ? { ...failed, stepId } : undefined,
    },
  };
}
