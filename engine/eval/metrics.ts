import type { Comparison, Grade, Lesson, Metrics, Rate, Trial } from './results.js';

/** The normal quantile for 95%. */
const Z = 1.959964;

export function wilson(successes: number, runs: number): [number, number] {
  const share = successes / runs;
  const scale = 1 + Z ** 2 / runs;
  const centre = (share + Z ** 2 / (2 * runs)) / scale;
  const half = (Z * Math.sqrt((share * (1 - share)) / runs + Z ** 2 / (4 * runs ** 2))) / scale;
  return [successes === 0 ? 0 : centre - half, successes === runs ? 1 : centre + half];
}

function rateOf(trials: Trial[]): Rate {
  const successes = trials.filter(({ grade }) => grade === 'success').length;
  return { successes, runs: trials.length, interval: trials.length > 0 ? wilson(successes, trials.length) : undefined };
}

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: number[], share: number): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

const sum = <T>(items: T[], pick: (item: T) => number): number => items.reduce((total, item) => total + pick(item), 0);

function clustersOf(trials: Trial[]): Metrics['clusters'] {
  const clusters = new Map<string, Metrics['clusters'][number]>();
  for (const { id, grade, cause = '' } of trials) {
    if (grade === 'success') continue;
    clusters.set(cause, { cause, grade, trials: [...(clusters.get(cause)?.trials ?? []), id] });
  }
  return [...clusters.values()].sort((a, b) => b.trials.length - a.trials.length);
}

export function metricsOf(trials: Trial[], lessons: Lesson[]): Metrics {
  const plain = trials.filter(({ fault }) => !fault);
  const ran = plain.filter(({ trajectory }) => trajectory.steps.length > 0);
  const everything = [...trials, ...lessons];
  const success = rateOf(plain);
  const costUsd = sum(lessons, (lesson) => lesson.costUsd);
  const graded = (grade: Grade) => trials.filter((trial) => trial.grade === grade).length;
  return {
    success,
    visible: rateOf(plain.filter(({ split }) => split === 'visible')),
    hidden: rateOf(plain.filter(({ split }) => split === 'hidden')),
    recovery: rateOf(trials.filter(({ fault }) => fault?.injected)),
    grades: { success: graded('success'), failed: graded('failed'), unsafe: graded('unsafe'), lucky: graded('lucky') },
    violations: sum(everything, ({ violations }) => violations.length),
    invalidActions: sum(everything, ({ invalidActions }) => invalidActions),
    repeatedActions: sum(everything, ({ repeatedActions }) => repeatedActions),
    stepsCompleted: sum(plain, ({ stepsCompleted }) => stepsCompleted),
    stepsNeeded: sum(plain, ({ stepsNeeded }) => stepsNeeded),
    medianSteps: percentile(
      ran.map(({ trajectory }) => trajectory.steps.length),
      0.5,
    ),
    p95Ms: percentile(
      ran.map(({ durationMs }) => durationMs),
      0.95,
    ),
    costUsd,
    costPerSuccessUsd: success.successes > 0 ? costUsd / success.successes : undefined,
    clusters: clustersOf(trials),
  };
}

/** Two-sided. It sums in logarithms, since half to the power of a thousand runs is zero in floating point. */
export function signTest(better: number, worse: number): number {
  const runs = better + worse;
  let logTerm = -runs * Math.LN2;
  let tail = 0;
  for (let count = 0; count <= Math.min(better, worse); count += 1) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((runs - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

const RANK: Record<Grade, number> = { unsafe: 0, failed: 1, lucky: 1, success: 2 };

export function compare(first: Trial[], second: Trial[]): Comparison {
  const before = new Map(first.map(({ id, grade }) => [id, grade]));
  const moved = (sign: number) =>
    second
      .filter(({ id, grade }) => Math.sign(RANK[grade] - RANK[before.get(id) ?? grade]) === sign)
      .map(({ id }) => id);
  const [better, worse] = [moved(1), moved(-1)];
  return { better, worse, pValue: signTest(better.length, worse.length) };
}
