// What a working skill answers to other inputs. One sample cannot tell a renamed figure from another that equals it.

import type { RunReport } from '../browser/report.js';
import type { Stage } from '../browser/stage.js';
import { runStep } from '../replay/interpreter.js';
import { replay } from '../replay/replay.js';
import type { Anchors, Probe } from '../skill/anchors.js';
import { sameValue } from '../skill/compare.js';
import type { Inputs, InputValue, Output } from '../skill/contract.js';
import type { Field } from '../skill/field.js';
import { fieldsReadBy } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';

/** What is likely to fail should not be waited for at length. */
export const BRIEF_QUIET_MS = 150;
const MOST_PROBES = 3;

/** The value is known by the words beside or above it, so other words may mean another value. */
export function isCaptioned({ target: { beside, column, label, within }, each, table }: Field): boolean {
  const title = within?.hasText?.includes('{{') ? undefined : within?.hasText;
  return !each && !table && (beside ?? column ?? label ?? title) !== undefined;
}

/** When an input names the row that is read, the names of the other rows are inputs too. */
function otherRows({ steps }: Anchors, name: string): string[] | undefined {
  const fields = Object.values(steps).flatMap((anchor) => Object.values(anchor.fields ?? {}));
  const picked = fields.find(({ element }) => element.rowHeader === `{{inputs.${name}}}`);
  return picked?.rivals.flatMap(({ rowHeader }) => rowHeader ?? []);
}

/** Each letter is moved one on, which keeps the form of an address or a code. */
function shifted(value: string): string {
  return value.replace(/[a-y]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + 1));
}

function optionsFor({ contract, playbook, anchors }: Skill, name: string): string[] | undefined {
  const step = playbook.steps.find((one) => 'value' in one && one.value === `{{inputs.${name}}}`);
  return (
    contract.inputs[name]?.enum?.map(String) ??
    anchors.steps[step?.id ?? '']?.element?.options ??
    otherRows(anchors, name)
  );
}

/** Another of the page's own options, or else a value made from this one. */
export function otherValue(skill: Skill, name: string, value: InputValue): InputValue {
  if (typeof value !== 'string') return typeof value === 'number' ? value + 1 : !value;
  if (skill.contract.inputs[name]?.type === 'file') return value;
  const other = optionsFor(skill, name)?.findLast((option) => !sameValue(option, value) && !option.includes('{{'));
  if (other) return other;
  // An amount must change by enough to show in a rounded result, and a date or code must stay a valid one.
  if (/^\d[\d.,]*$/.test(value)) return value.replace(/\d/, (digit) => String(Number(digit) + (digit < '2' ? 1 : -1)));
  if (/\d$/.test(value)) return value.replace(/\d$/, (digit) => (digit === '1' ? '2' : '1'));
  return `${shifted(value)}x`;
}

/** Replays the steps only to see what comes of it: nothing is waited for at length, and no write gets out. */
export function tryOut(stage: Stage, skill: Skill, inputs: Inputs, signal?: AbortSignal): Promise<RunReport> {
  return replay(stage, skill, {
    inputs,
    effects: { mode: 'stop' },
    route: 'ui',
    exploring: true,
    signal,
    intercept: (session, step) => runStep(session, step, { anchor: undefined, quietMs: BRIEF_QUIET_MS }),
  });
}

/** Changes one input at a time, the likeliest to be accepted first, and keeps the runs that gave another answer. */
export async function takeProbes(stage: Stage, skill: Skill, inputs: Inputs, output: Output): Promise<Probe[]> {
  const fields = fieldsReadBy(skill.playbook.steps).map(([, field]) => field);
  if (!fields.some(isCaptioned) || Object.keys(output).length === 0) return [];
  const ease = ([name, value]: [string, InputValue]): number =>
    optionsFor(skill, name) ? 2 : Number(/^[\d.,]+$/.test(String(value)));
  const guarded = { ...skill, contract: { ...skill.contract, sandbox: false } };
  const probes: Probe[] = [];
  for (const [name, value] of Object.entries(inputs)
    .sort((a, b) => ease(b) - ease(a))
    .slice(0, MOST_PROBES)) {
    const varied = { ...inputs, [name]: otherValue(skill, name, value) };
    const report = await tryOut(stage, guarded, varied);
    const wasRead = !report.failure && Object.keys(report.output).length > 0;
    if (wasRead && !sameValue(report.output, output)) probes.push({ inputs: varied, output: report.output });
  }
  return probes;
}
