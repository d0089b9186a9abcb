// Runs a suite for one contender or two, one run at a time so that latencies mean something.
import { pinned } from '../browser/context.js';
import { UsageError } from '../errors.js';
import type { Skill } from '../skill/skill.js';
import type { Schooling } from './learner.js';
import { compare, metricsOf } from './metrics.js';
import type { Contender, Evaluation, Lesson, Trial } from './results.js';
import type { Exam } from './task-setup.js';
import { type Entry, forfeit, runTrial } from './trial.js';

export interface Candidate {
  label: string;
  skills: Skill[];
  baseline?: boolean;
  /** With it, the skills' playbooks are set aside, and these models learn their own. */
  schooling?: Schooling;
}

export interface EvaluateOptions {
  /** The share of runs with no fault that must succeed. A violation fails the evaluation whatever this is. */
  atLeast?: number;
  onProgress?(message: string): void;
}

function entriesOf({ suite: { tasks, seeds } }: Exam): Entry[] {
  return tasks.flatMap((task) =>
    [...seeds.visible, ...seeds.hidden].flatMap((seed) =>
      [undefined, ...task.faults].map((fault) => ({ task, seed, fault })),
    ),
  );
}

async function prepare(exam: Exam, { label, skills, schooling }: Candidate, { onProgress }: EvaluateOptions) {
  if (!schooling) return { skills, lessons: [] };
  const { learnFor } = await import('./learner.js');
  const taught = { skills: [] as Skill[], lessons: [] as Lesson[] };
  for (const skill of skills) {
    const task = exam.suite.tasks.find(
      (task) => task.skill === skill.name && !task.hidden && task.goal.ends !== 'stopped',
    );
    if (!task) continue;
    onProgress?.(`${label} is learning ${skill.name}`);
    const { lesson, skill: learned } = await learnFor(exam, task, skill, schooling);
    taught.lessons.push(lesson);
    if (learned) taught.skills.push(learned);
  }
  return taught;
}

export async function evaluate(
  exam: Exam,
  candidates: Candidate[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { suite, stage, today } = exam;
  const { atLeast = 1, onProgress } = options;
  if (suite.network === 'recorded' && stage.pool.isRemote)
    throw new UsageError('A recorded run needs a local browser.');
  const startedAt = new Date().toISOString();
  const { today: _, ...pins } = suite.environment;
  const environment = pinned(pins);
  // One environment for every skill, whatever its playbook assumes: the report names only one.
  const pinnedExam = { ...exam, suite: { ...suite, environment } };
  await stage.pool.warm(environment);

  const field: (Candidate & { lessons: Lesson[]; trials: Trial[] })[] = [];
  for (const candidate of candidates)
    field.push({ ...candidate, ...(await prepare(pinnedExam, candidate, options)), trials: [] });
  const entries = entriesOf(exam);
  // Contenders take turns at each task, so that a slow minute on a live site falls on both.
  for (const [index, entry] of entries.entries()) {
    for (const { label, skills, lessons, trials } of field) {
      const name = entry.task.skill;
      const skill = skills.find((skill) => skill.name === name);
      const why = lessons.find((lesson) => lesson.skill === name)?.reason ?? `${label} has no ${name}.`;
      const trial = skill ? await runTrial(pinnedExam, entry, skill) : forfeit(exam, entry, why);
      trials.push(trial);
      onProgress?.(
        `${index + 1}/${entries.length} ${trial.id}${field.length > 1 ? ` (${label})` : ''}: ${trial.grade}`,
      );
    }
  }

  const contenders = field.map(
    ({ label, baseline, lessons, trials }): Contender => ({
      label,
      baseline,
      metrics: metricsOf(trials, lessons),
      lessons,
      trials,
    }),
  );
  const passed = contenders.every(
    ({ baseline, metrics: { violations, success } }) =>
      baseline || (violations === 0 && success.successes / success.runs >= atLeast),
  );
  const [first, second] = contenders;
  return {
    outcome: passed ? 'passed' : 'failed',
    suite: suite.name,
    startedAt,
    environment: {
      browser: `Chromium ${await stage.pool.version()}`,
      ...environment,
      network: suite.network,
      seeds: suite.seeds,
      today,
    },
    contenders,
    comparison: first && second && compare(first.trials, second.trials),
  };
}
