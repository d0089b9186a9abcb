// Records what a working skill answers to other inputs. If Subtotal and Total are equal in the sample, only another
// input shows which of them a repaired step reads.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import { runStep } from '../replay/interpreter.js';
import { replay } from '../replay/replay.js';
import type { Probe } from '../skill/anchors.js';
import { sameValue } from '../skill/compare.js';
import type { Inputs, InputValue, Output } from '../skill/contract.js';
import type { Field } from '../skill/field.js';
import { fieldsReadBy } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { knownValues, otherValues } from './other-inputs.js';

/** How long a quiet page is waited on in a trial run, where a missing target is an ordinary result. */
export const BRIEF_QUIET_MS = 150;
const MOST_PROBES = 3;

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

/** Changes one input at a time, the likeliest to be accepted first, and keeps the runs that gave another answer. */
export async function takeProbes(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  inputs: Inputs,
  output: Output,
): Promise<Probe[]> {
  const fields = fieldsReadBy(skill.playbook.steps).map(([, field]) => field);
  if (!fields.some(isCaptioned) || Object.keys(output).length === 0) return [];
  const ease = ([name, value]: [string, InputValue]): number =>
    knownValues(skill, name) ? 2 : Number(/^[\d.,]+$/.test(String(value)));
  const guarded = { ...skill, contract: { ...skill.contract, sandbox: false } };
  const probes: Probe[] = [];
  for (const [name] of Object.entries(inputs)
    .sort((a, b) => ease(b) - ease(a))
    .slice(0, MOST_PROBES)) {
    const varied = { ...inputs, [name]: otherValues(skill, name, inputs).likeliest };
    const report = await tryOut(browserEnv, guarded, varied);
    const wasRead = !report.failure && Object.keys(report.output).length > 0;
    if (wasRead && !sameValue(report.output, output)) probes.push({ inputs: varied, output: report.output });
  }
  return probes;
}
