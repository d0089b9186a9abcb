import type { Patience } from '../browser/settle.js';
import type { Anchor } from '../skill/anchors.js';
import type { Step } from '../skill/playbook.js';
import type { StepGuard } from './step-guard.js';

export interface PerformOptions extends Patience {
  /** With its placeholders filled. */
  step: Step;
  anchor?: Anchor;
  guard: StepGuard;
}

export interface Performed {
  status: 'ok' | 'retry' | 'skipped';
  reason?: string;
  /** The step typed into a field that is in no list. */
  typed?: boolean;
}
