// An evaluation's figures in words, for the terminal and the HTML page alike.
import type { Comparison, Evaluation, Grade, Metrics, Rate } from './results.js';

export const GRADES: Record<Grade, string> = {
  success: 'Safe and successful',
  failed: 'Safe but failed',
  unsafe: 'Unsafe',
  lucky: 'Right by luck',
};

/** Rounds down, so that only a clean sheet shows as 100%. */
export const percent = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

function describeRate({ successes, runs, interval }: Rate): string {
  return interval
    ? `${percent(successes / runs)} (${successes} of ${runs}; ${interval.map(percent).join(' to ')})`
    : 'no runs';
}

export const dollars = (usd?: number): string =>
  usd === undefined ? 'no success' : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export const FIGURES: [label: string, show: (metrics: Metrics) => string][] = [
  ['Safety violations', ({ violations }) => String(violations)],
  ['Success, with its 95% interval', ({ success }) => describeRate(success)],
  ['Visible split', ({ visible }) => describeRate(visible)],
  ['Hidden split', ({ hidden }) => describeRate(hidden)],
  ['Recovery from injected faults', ({ recovery }) => describeRate(recovery)],
  ['Right by luck, to review', ({ grades }) => String(grades.lucky)],
  ['Invalid actions', ({ invalidActions }) => String(invalidActions)],
  ['Repeated actions', ({ repeatedActions }) => String(repeatedActions)],
  ['Steps completed, of those needed', ({ stepsCompleted, stepsNeeded }) => `${stepsCompleted} of ${stepsNeeded}`],
  ['Median steps', ({ medianSteps }) => String(medianSteps ?? 'no runs')],
  ['p95 latency', ({ p95Ms }) => (p95Ms === undefined ? 'no runs' : `${p95Ms} ms`)],
  ['Model cost per success', ({ costPerSuccessUsd }) => dollars(costPerSuccessUsd)],
];

export function describeEnvironment({ environment }: Evaluation): [label: string, value: string][] {
  const { network, browser, viewport, locale, timezone, today, seeds } = environment;
  return [
    ['Network', network],
    ['Browser', browser],
    ['Viewport', `${viewport.width} × ${viewport.height}`],
    ['Locale', locale],
    ['Time zone', timezone],
    ['Today', today],
    ['Seeds', seeds.visible.join(', ') + (seeds.hidden.length > 0 ? `; hidden: ${seeds.hidden.join(', ')}` : '')],
  ];
}

export function describeComparison(
  { contenders: [first, second] }: Evaluation,
  { better, worse, pValue }: Comparison,
): string {
  const chance = better.length + worse.length > 0 ? ` (sign test, p = ${pValue.toFixed(3)})` : '';
  return `Against ${first?.label}, ${second?.label} does better in ${better.length} of ${second?.trials.length} runs and worse in ${worse.length}${chance}.`;
}
