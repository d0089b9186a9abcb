// Trial runs, which only show what comes of some steps or inputs.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import { runStep } from '../replay/interpreter.js';
import { replay } from '../replay/replay.js';
import type { Inputs } from '../skill/contract.js';
import type { Field } from '../skill/field.js';
import type { Skill } from '../skill/skill.js';

/** How long a quiet page is waited on in a trial run, where a missing target is an ordinary result. */
export const BRIEF_QUIET_MS = 150;

/** The value is known by the words beside or above it, so other words may mean another value. */
export function isCaptioned({ target: { beside, column, label, within }, each, table }: Field): boolean {
  const title = within?.hasText?.includes('{{') ? undefined : within?.hasText;
  return !each && !table && (beside ?? column ?? label ?? title) !== undefined;
}

/** Replays the steps only to see what comes of it: nothing is waited for at length, and no write gets out. */
export function tryOut(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  inputs: Inputs,
  signal?: AbortSignal,
): Promise<RunReport> {
  return replay(browserEnv, skill, {
    inputs,
    effects: { mode: 'stop' },
    route: 'ui',
    exploring: true,
    signal,
    intercept: (session, step) => runStep(session, step, { anchor: undefined, quietMs: BRIEF_QUIET_MS }),
  });
}
