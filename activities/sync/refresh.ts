// Drafts, and skills unverified for a month, run in careful mode. Those that pass are re-dated in one pull request.

import { holds } from '../../engine/replay/judgement.js';
import { todayIn } from '../../engine/skill/inputs.js';
import type { Skill } from '../../engine/skill/skill.js';
import { skillFiles } from '../../engine/skill/write.js';
import type { RunRecord } from '../../engine/store/records.js';
import { reconcile } from '../../engine/triage/reconcile.js';
import { FLAGS } from '../flags.js';
import type { Project } from '../project.js';
import { playbookDigestOf } from '../records.js';

interface CarefulPass {
  playbookDigest: string;
  /** The day of the first pass, which keeps the proposal the same from one day to the next. */
  day: string;
  sample: string;
  untested: string[];
}

/** A note lapses before its day could itself count as long ago. */
const NOTE_MS = 14 * 86_400_000;

const isUnverified = (skill: Skill): boolean => reconcile(skill, [], todayIn()).careful;

export async function noteForRefresh({ store: { flags } }: Project, skill: Skill, run: RunRecord): Promise<void> {
  if (!isUnverified(skill)) return;
  const name = FLAGS.refreshable + skill.name;
  if (!holds(run) || run.degraded) return flags.delete(name);
  // A sample that stops before an effect keeps a skill verified, but cannot make it so.
  if (!skill.playbook.verifiedAt && run.untested.length > 0) return;
  const playbookDigest = playbookDigestOf(skill);
  const pass: CarefulPass = { playbookDigest, day: todayIn(), sample: run.sample ?? run.id, untested: run.untested };
  await flags.claim(name, pass, { ttlMs: NOTE_MS });
}

export async function proposeRefresh(project: Project): Promise<void> {
  const { flags } = project.store;
  const notes = await flags.list<CarefulPass>(FLAGS.refreshable);
  if (notes.size === 0 || (await flags.get(FLAGS.lastRefresh))) return;

  const base = await project.repository.head();
  const readable = new Set((await project.rosterAt(base)).flatMap(({ name, problem }) => (problem ? [] : [name])));
  const batch: { before: Skill; after: Skill; pass: CarefulPass }[] = [];
  for (const [name, pass] of [...notes].sort(([a], [b]) => a.localeCompare(b))) {
    const before = readable.has(name) ? await project.skillAt(base, name) : undefined;
    if (before && isUnverified(before) && playbookDigestOf(before) === pass.playbookDigest) {
      batch.push({ before, after: { ...before, playbook: { ...before.playbook, verifiedAt: pass.day } }, pass });
    } else await flags.delete(FLAGS.refreshable + name);
  }
  if (!batch[0]) return;

  const previous = await project.repository.read(base);
  const { url, status } = await (await project.forge()).publish({
    kind: 'refresh',
    base,
    files: new Map(batch.flatMap(({ after }) => [...skillFiles(after, previous)])),
    before: batch[0].before,
    after: batch[0].after,
    affected: batch.map(({ after }) => after.name),
    proof: {
      ...{ proved: true, oldFails: false, passes: batch.length, attempts: batch.length },
      samples: [...new Set(batch.map(({ pass }) => pass.sample))],
      untested: batch.flatMap(({ after, pass }) => pass.untested.map((step) => `${after.name}: ${step}`)),
    },
  });
  await flags.set(FLAGS.lastRefresh, url, { ttlMs: project.settings.durations.refresh });
  project.log.info({ skills: batch.length, status, url }, 'A refresh was proposed.');
}
