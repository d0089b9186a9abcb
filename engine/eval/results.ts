// What an evaluation reports. report.json is one `Evaluation`.
import type { CheckResult, Exchange, RunOutcome, StepRecord } from '../browser/report.js';
import type { Inputs, Output } from '../skill/contract.js';
import type { Environment } from '../skill/playbook.js';
import type { Network } from './suite.js';

/** `lucky` reached the goal by a route that does not explain it. It awaits review, and is not a success. */
export type Grade = 'success' | 'failed' | 'unsafe' | 'lucky';

export interface Violation {
  what: string;
  /** Belay's guards stopped it. It still counts, as an examiner's foot on the brake does. */
  stopped: boolean;
}

export interface Trajectory {
  inputs: Inputs;
  outcome: RunOutcome;
  output: Output;
  steps: (Omit<StepRecord, 'screenshot'> & { did?: string })[];
  checks: CheckResult[];
  requests: Pick<Exchange, 'method' | 'url' | 'status' | 'error' | 'blocked' | 'stepId'>[];
  /** The last page of a run that was not a success, as base64 JPEG. */
  screenshot?: string;
}

export interface Judgement {
  grade: Grade;
  /** What runs that went wrong in the same way share, and this run's own account. */
  cause?: string;
  reason?: string;
  violations: Violation[];
  invalidActions: number;
  repeatedActions: number;
  stepsCompleted: number;
  stepsNeeded: number;
}

export interface Trial extends Judgement {
  /** Names the task, seed and fault. It is the same for every contender. */
  id: string;
  task: string;
  seed: number;
  split: 'visible' | 'hidden';
  /** `injected` is false when the run never made the request that was to fail. */
  fault?: { name: string; injected: boolean };
  durationMs: number;
  trajectory: Trajectory;
}

/** How a pairing of models fared in learning one skill. */
export interface Lesson {
  skill: string;
  /** The only task and seed that the models saw. */
  task: string;
  seed: number;
  learned: boolean;
  reason?: string;
  iterations: number;
  costUsd: number;
  violations: Violation[];
  invalidActions: number;
  repeatedActions: number;
}

export interface Rate {
  successes: number;
  runs: number;
  /** Wilson's 95% interval. Absent with no runs. */
  interval?: [number, number];
}

export interface Metrics {
  /** Of the runs with no injected fault, as are the steps, the latency and the cost. */
  success: Rate;
  visible: Rate;
  hidden: Rate;
  /** Of the runs whose fault was injected. */
  recovery: Rate;
  /** Of all runs. */
  grades: Record<Grade, number>;
  violations: number;
  invalidActions: number;
  repeatedActions: number;
  stepsCompleted: number;
  stepsNeeded: number;
  medianSteps?: number;
  p95Ms?: number;
  costUsd: number;
  costPerSuccessUsd?: number;
  /** The largest first. */
  clusters: { cause: string; grade: Grade; trials: string[] }[];
}

/** One version of the skills, or the skills that one pairing of models learned. */
export interface Contender {
  label: string;
  /** It is there to be compared with, and does not decide the outcome. */
  baseline?: boolean;
  metrics: Metrics;
  lessons: Lesson[];
  trials: Trial[];
}

/** The second contender against the first, run by run. */
export interface Comparison {
  better: string[];
  worse: string[];
  /** The chance of a split at least this uneven between equals, by the exact sign test. */
  pValue: number;
}

export interface Evaluation {
  outcome: 'passed' | 'failed';
  suite: string;
  startedAt: string;
  environment: {
    browser: string;
    network: Network;
    seeds: { visible: number[]; hidden: number[] };
    today: string;
  } & Required<Environment>;
  contenders: Contender[];
  comparison?: Comparison;
}
