// What performing a step is given, and what it gives back.
import type { ElementFacts } from '../browser/locate.js';
import type { Patience } from '../browser/settle.js';
import type { Anchor } from '../skill/anchors.js';
import type { Inputs } from '../skill/contract.js';
import type { EnteredFields } from './entered-fields.js';

export interface PerformOptions extends Patience {
  anchor?: Anchor;
  inputs?: Inputs;
  lastTyped?: string;
  entered?: EnteredFields;
  /** The step is being watched, to learn what it does. */
  capturing?: boolean;
  /** Check every target against its anchor, and not only the doubtful ones. */
  careful?: boolean;
  /** The guards. It is called before every click, key or value, and throws to refuse. */
  beforeAction(facts: ElementFacts | undefined): Promise<void>;
}

export interface Performed {
  status: 'ok' | 'retry' | 'skipped';
  reason?: string;
  /** The step typed into a field that is in no list. */
  typed?: boolean;
}
