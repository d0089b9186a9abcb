import type { StepOutcome } from '../browser/report.js';
import type { Sample } from '../skill/contract.js';
import type { Step } from '../skill/playbook.js';
import type { Session, SessionOptions } from './session.js';

export interface ReplayOptions extends Omit<SessionOptions, 'checksBeforeEffect'> {
  /** `auto` falls back from the fast route to the steps; `fast` does not. */
  route?: 'auto' | 'ui' | 'fast';
  /** By default, the contract's sample with the same inputs, if there is one. */
  sample?: Sample;
  /** One for each step, and the last page even when the run passes. */
  screenshots?: boolean;
  /** Called in place of `runStep` for each of the skill's steps. */
  intercept?: (session: Session, step: Step, index: number) => Promise<StepOutcome>;
}
