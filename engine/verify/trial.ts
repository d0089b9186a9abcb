// A fix and the skill that it replaces, with what every comparison of the two needs.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import type { Inputs } from '../skill/contract.js';
import type { Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import type { Baseline } from './baseline.js';
import type { InTurn } from './overlapping.js';
import { tryOut } from './probing.js';

export interface Trial {
  browserEnv: BrowserEnvironment;
  old: Skill;
  /** Its anchors must come from a real replay. */
  candidate: Skill;
  baseline: Baseline;
  inputs: Inputs;
  /** The fix's run on `inputs`. */
  report: RunReport;
  /** The steps are the site's login steps. Trying them wrongly on purpose could lock the account. */
  inLogin?: boolean;
  inTurn: InTurn;
  signal?: AbortSignal;
}

/** A trial run of the fix, with other steps or other inputs. */
export function attempt(
  { browserEnv, candidate, inTurn, signal }: Trial,
  steps: Step[],
  inputs: Inputs,
): Promise<RunReport> {
  return inTurn(() => tryOut(browserEnv, { ...candidate, playbook: { ...candidate.playbook, steps } }, inputs, signal));
}
