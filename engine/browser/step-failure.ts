import type { FailureKind } from './report.js';

/** The page is not as the step needs it. Replay turns this into a result: it never reaches a caller as an error. */
export class StepFailure extends Error {
  override readonly name = 'StepFailure';
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}
