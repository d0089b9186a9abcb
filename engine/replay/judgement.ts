// Which checks bind a run, and the report that a run starts from.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { CheckResult, Failure, RunReport } from '../browser/report.js';
import type { Check, Contract, Inputs, Sample } from '../skill/contract.js';
import { type Clock, resolveInputs } from '../skill/inputs.js';
import type { Skill } from '../skill/skill.js';

export function sampleInputs(browserEnv: BrowserEnvironment, skill: Skill, sample: Pick<Sample, 'inputs'>): Inputs {
  const clock: Clock = browserEnv.today ? { now: browserEnv.today } : { timezone: skill.site?.timezone };
  return resolveInputs(skill.contract, sample.inputs, clock);
}

/** A sample judges any run with the same inputs. For a caller's run, verify/stale-sample.ts has the last word. */
export function sampleWith(browserEnv: BrowserEnvironment, skill: Skill, inputs: Inputs): Sample | undefined {
  return skill.contract.samples.find((sample) =>
    Object.entries(sampleInputs(browserEnv, skill, sample)).every(([name, value]) => inputs[name] === value),
  );
}

export function checksAt(moment: NonNullable<Check['when']>, contract: Contract, sample: Sample | undefined): Check[] {
  return [...contract.checks, ...(sample?.checks ?? [])].filter(({ when = 'end' }) => when === moment);
}

export function failureOf(checks: CheckResult[]): Failure | undefined {
  const miss = checks.find(({ passed }) => !passed);
  return miss && { kind: 'check', message: `A check failed: ${miss.description}. Found: ${miss.actual}` };
}

export function blankReport(route: RunReport['route']): RunReport {
  return {
    outcome: 'passed',
    output: {},
    route,
    steps: [],
    checks: [],
    effects: [],
    untested: [],
    downloads: [],
    traffic: [],
    warnings: [],
    durationMs: 0,
  };
}

/** Whether a run that may not cause effects did all it could: it passed, or stopped where it had to with no miss. */
export function holds({ outcome, withheld, checks }: Pick<RunReport, 'outcome' | 'withheld' | 'checks'>): boolean {
  const stoppedRightly = outcome === 'withheld' && Boolean(withheld?.effect ?? withheld?.human);
  return outcome === 'passed' || (stoppedRightly && checks.every(({ passed }) => passed));
}
