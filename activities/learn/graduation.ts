// The end of a loop: shortcuts, the safety review, and the proposal.

import type { Proposal } from '../../engine/forge/proposal.js';
import type { Judged } from '../../engine/learning/judge.js';
import { withNotes } from '../../engine/learning/notes.js';
import { MOVES } from '../../engine/shortcuts/moves.js';
import { todayIn } from '../../engine/skill/inputs.js';
import { reviewSafety } from '../../engine/skill/review.js';
import type { Skill } from '../../engine/skill/skill.js';
import { skillFiles } from '../../engine/skill/write.js';
import type { Climbed, Conclusion, Job, Progress } from '../../workflows/learn/messages.js';
import type { Project } from '../project.js';
import { fileOf, onStage, withinJob } from './job.js';

export interface GraduationActivities {
  climbSkill(job: Job, progress: Progress): Promise<Climbed>;
  proposeClimb(job: Job, climbed: Climbed): Promise<Conclusion>;
  /** Proposes the best candidate. For a heal, hands it over instead. */
  graduate(job: Job, progress: Progress, climbed?: Climbed): Promise<Conclusion>;
}

/** Nothing is published that the safety review blocks. */
export async function proposeReviewed(
  project: Project,
  proposal: Omit<Proposal, 'files' | 'findings'>,
  pageTexts: string[] = [],
): Promise<Conclusion> {
  const { before, after: skill, base } = proposal;
  const findings = reviewSafety(before, skill, { pageTexts });
  const blocks = findings.filter(({ level }) => level === 'block').map(({ message }) => message);
  if (blocks.length > 0) return { outcome: 'needs-human', reason: `The safety review blocks it. ${blocks.join(' ')}` };
  const verifiedAt = todayIn({ timezone: skill.site?.timezone });
  const after = { ...skill, playbook: { ...skill.playbook, verifiedAt } };
  const files = skillFiles(after, await project.repository.read(base));
  const forge = await project.forge();
  const {
    status,
    title: _title,
    body: _body,
    ...published
  } = await forge.publish({ ...proposal, after, files, findings }, { again: true });
  if (status === 'kept')
    return { outcome: 'needs-human', reason: `People have commits on ${published.branch}, so it was left as it is.` };
  return { outcome: 'proposed', published, climb: proposal.climb, findings: findings.map(({ message }) => message) };
}

export function proofOf({ verdict }: Pick<Judged, 'verdict'>): Proposal['proof'] {
  const { passes, samples, untested, heldOut } = verdict;
  return { proved: true, oldFails: false, passes, attempts: passes, samples, untested, heldOut };
}

export function createGraduationActivities(project: Project): GraduationActivities {
  const { artifacts, learnings, spend } = project.store;

  /** A loop may have been resumed days later, and a shortcut changes the playbook, so what is proposed is run once more. */
  async function propose(
    job: Job,
    proposal: Omit<Proposal, 'files' | 'base' | 'proof'>,
    judged: Judged | undefined,
    signal: AbortSignal,
  ): Promise<Conclusion> {
    const { verify } = await import('../../engine/verify/verify.js');
    const { after } = proposal;
    const route = after.playbook.fast ? 'fast' : 'ui';
    const { passed, runs } = await onStage(project, after, (stage) =>
      verify(stage, after, { times: judged ? 1 : 3, route, signal }),
    );
    if (!passed)
      return {
        outcome: 'failed',
        reason: `It no longer passes. ${runs.find(({ report }) => report.failure)?.report.failure?.message ?? ''}`,
      };
    const samples = [...new Set(runs.map(({ sample }) => sample))];
    const proof = judged
      ? proofOf(judged)
      : { proved: true, oldFails: false, passes: runs.length, attempts: runs.length, samples, untested: [] };
    return proposeReviewed(project, { ...proposal, base: job.commit, proof }, judged?.pageTexts);
  }

  return {
    climbSkill: (job, { best, subject, moves }) =>
      withinJob(project, job, async (signal) => {
        const { climb } = await import('../../engine/shortcuts/climb.js');
        const skill = best
          ? (await artifacts.getJson<Judged>(best.judged)).skill
          : await artifacts.getJson<Skill>(subject);
        const asked = job.mode === 'climb' || job.objective === 'latency' || job.objective === 'steps' ? MOVES : moves;
        const { gain, ...rest } = await onStage(project, skill, (stage) =>
          climb(stage, skill, { moves: asked, signal }),
        );
        if (!gain) return rest;
        const { skill: faster, ...measured } = gain;
        return { ...rest, gain: measured, skill: await artifacts.putJson(fileOf(job, 'climbed.json'), faster) };
      }),

    proposeClimb: (job, { skill, gain, declined, broken }) =>
      withinJob(project, job, async (signal) => {
        if (!skill) return { outcome: broken ? 'failed' : 'unchanged', reason: declined.join(' ') };
        const before = await project.skillAt(job.commit, job.skill);
        return propose(
          job,
          { kind: 'climb', before, after: await artifacts.getJson<Skill>(skill), climb: gain },
          undefined,
          signal,
        );
      }),

    graduate: (job, { best, subject, finished }, climbed) =>
      withinJob(project, job, async (signal) => {
        const judged = await artifacts.getJson<Judged>(best?.judged ?? '');
        const { strategy, playbook } = await artifacts.getJson<Skill>(subject);
        const proved = climbed?.skill ? await artifacts.getJson<Skill>(climbed.skill) : judged.skill;
        const after = withNotes(proved, { strategy, pitfalls: playbook.pitfalls });
        if (job.heal) {
          const { fixOf } = await import('../../engine/learning/repairer.js');
          const hypothesis = (await learnings.get(job.id))?.iterations.findLast(({ kept }) => kept)?.hypothesis;
          const fix = fixOf({ ...judged, skill: after }, hypothesis ?? '', job.heal, 'relearn');
          return { outcome: 'learned', candidate: await artifacts.putJson(fileOf(job, 'candidate.json'), fix) };
        }
        const costUsd = await spend.total({ job: job.id });
        return propose(
          job,
          { kind: 'new-skill', after, climb: climbed?.gain, iterations: finished, costUsd },
          judged,
          signal,
        );
      }),
  };
}
