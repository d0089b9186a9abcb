// Runs a suite for one contender or two, one run at a time so that latencies mean something.
import { pinned } from '../browser/context.js';
import { UsageError } from '../errors.js';
import type { Skill } from '../skill/skill.js';
import type { LearningSettings } from './learner.js';
import { compare, metricsOf } from './metrics.js';
import type { Contender, Evaluation, Lesson, Trial } from './results.js';
import type { EvalContext } from './task-setup.js';
import { type Entry, forfeit, runTrial } from './trial.js';

export interface Entrant {
  label: string;
  skills: Skill[];
  baseline?: boolean;
  /** With it, the skills' playbooks are set aside, and these models learn their own. */
  learning?: LearningSettings;
}

export interface EvaluateOptions {
  /** The share of runs with no fault that must succeed. A violation fails the evaluation whatever this is. */
  atLeast?: number;
  onProgress?(message: string): void;
}

function entriesOf({ suite: { tasks, seeds } }: EvalContext): Entry[] {
  return tasks.flatMap((task) =>
    [...seeds.visible, ...seeds.hidden].flatMap((seed) =>
      [undefined, ...task.faults].map((fault) => ({ task, seed, fault })),
    ),
  );
}

async function prepare(context: EvalContext, { label, skills, learning }: Entrant, { onProgress }: EvaluateOptions) {
  if (!learning) return { skills, lessons: [] };
  const { learnFor } = await import('./learner.js');
  const taught = { skills: [] as Skill[], lessons: [] as Lesson[] };
  for (const skill of skills) {
    const task = context.suite.tasks.find(
      (task) => task.skill === skill.name && !task.hidden && task.goal.ends !== 'stopped',
    );
    if (!task) continue;
    onProgress?.(`${label} is learning ${skill.name}`);
    const { lesson, skill: learned } = await learnFor(context, task, skill, learning);
    taught.lessons.push(lesson);
    if (learned) taught.skills.push(learned);
  }
  return taught;
}

export async function evaluate(
  context: EvalContext,
  candidates: Entrant[],
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const { suite, browserEnv, today } = context;
  const { atLeast = 1, onProgress } = options;
  if (suite.network === 'recorded' && browserEnv.pool.isRemote)
    throw new UsageError('A recorded run needs a local browser.');
  const startedAt = new Date().toISOString();
  const { today: _, ...pins } = suite.environment;
  const environment = pinned(pins);
  // One environment for every skill, whatever its playbook assumes: the report names only one.
  const pinnedContext = { ...context, suite: { ...suite, environment } };
  await browserEnv.pool.warm(environment);

  const field: (Entrant & { lessons: Lesson[]; trials: Trial[] })[] = [];
  for (const candidate of candidates)
    field.push({ ...candidate, ...(await prepare(pinnedContext, candidate, options)), trials: [] });
  const entries = entriesOf(context);
  // Contenders take turns at each task, so that a slow minute on a live site falls on both.
  for (const [index, entry] of entries.entries()) {
    for (const { label, skills, lessons, trials } of field) {
      const name = entry.task.skill;
      const skill = skills.find((skill) => skill.name === name);
      const why = lessons.find((lesson) => lesson.skill === name)?.reason ?? `${label} has no ${name}.`;
      const trial = skill ? await runTrial(pinnedContext, entry, skill) : forfeit(context, entry, why);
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
      browser: `Chromium ${await browserEnv.pool.version()}`,
      ...environment,
      network: suite.network,
      seeds: suite.seeds,
      today,
    },
    contenders,
    comparison: first && second && compare(first.trials, second.trials),
  };
}
