// Makes a verified skill of a draft: replays it, declares the effects that it met, and takes its first sample.

import type { RunReport } from '../browser/report.js';
import type { Stage } from '../browser/stage.js';
import { replay } from '../replay/replay.js';
import { variableOf } from '../secrets/secrets.js';
import type { Anchors } from '../skill/anchors.js';
import type { Check, Inputs } from '../skill/contract.js';
import { resolveInputs, todayIn } from '../skill/inputs.js';
import { originOf } from '../skill/lint-values.js';
import { mapStrings, placeholdersIn } from '../skill/placeholders.js';
import type { Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { capture } from '../verify/capture.js';
import { takeProbes } from '../verify/probing.js';
import { type Draft, intentOf, stablePath } from './draft.js';
import { firstSample, resultWarnings, shownInputChecks } from './first-sample.js';
import { freeName, wordsOf } from './naming.js';
import { withoutOutputSchema, withRowOutputs } from './row-outputs.js';

export interface Adoption {
  skill: Skill;
  warnings: string[];
}

/** The draft did not replay. The message says at which step, and what to try. */
export class ReplayFailed extends Error {
  override readonly name = 'ReplayFailed';
}

function blockedOrigins({ traffic }: RunReport): string[] {
  return [...new Set(traffic.flatMap(({ blocked, url }) => (blocked === 'origin' && originOf(url)) || []))];
}

/** A run may end at an effect that it was not allowed. Anything else short of passing is a failure. */
function requireReplayed(report: RunReport, attempt: string): void {
  const stoppedAtEffect = report.withheld?.kind === 'gate' && report.checks.every(({ passed }) => passed);
  if (report.outcome === 'passed' || (report.outcome === 'withheld' && stoppedAtEffect)) return;
  const stepId = report.failure?.stepId ?? report.withheld?.stepId;
  const reason = report.failure?.message ?? report.withheld?.reason ?? 'A check did not pass.';
  const blocked = blockedOrigins(report).map((origin) => `--origin ${origin}`);
  const remedy =
    blocked.length > 0 ? ` The page was kept from other origins. If it needs them, add: ${blocked.join(' ')}` : '';
  throw new ReplayFailed(
    `${attempt} failed${stepId ? ` at step "${stepId}"` : ''}: ${reason.replace(/\.?$/, '.')}${remedy}`,
  );
}

/** The recorded passwords serve for these replays, unless the environment has its own. A recorded TOTP code is no seed. */
function withSecrets(stage: Stage, { skill, recordedSecrets }: Draft): Stage {
  const usable = Object.entries(recordedSecrets).filter(([name]) => skill.contract.secrets[name]?.kind === 'text');
  return {
    ...stage,
    env: { ...Object.fromEntries(usable.map(([name, value]) => [variableOf(name), value])), ...stage.env },
  };
}

/** Only the page can tell that a field with an innocent name is a password field. Its input becomes a secret. */
function withPasswordHidden(draft: Draft, anchors: Anchors): Draft | undefined {
  const { contract, playbook } = draft.skill;
  const used = playbook.steps
    .filter(({ id }) => anchors.steps[id]?.element?.attributes.type === 'password')
    .flatMap((step) => ('value' in step ? placeholdersIn(step.value) : []))
    .find(({ scope }) => scope === 'inputs');
  if (!used) return undefined;
  const { [used.name]: input, ...inputs } = contract.inputs;
  const secret = freeName(wordsOf(used.name).join('_').toUpperCase(), (name) => name in contract.secrets, '_');
  const hidden = mapStrings(draft, (text) => text.replaceAll(`{{inputs.${used.name}}}`, `{{secrets.${secret}}}`));
  hidden.skill.contract = { ...contract, inputs, secrets: { ...contract.secrets, [secret]: { kind: 'text' } } };
  return { ...hidden, recordedSecrets: { ...draft.recordedSecrets, [secret]: String(input?.default) } };
}

/** An intent that was made from a selector is made again from the words of the captured target. */
function reworded(step: Step, draft: Draft): Step {
  const drafted = draft.skill.playbook.steps.find(({ id }) => id === step.id);
  const generated = drafted?.intent === step.intent && step.intent === intentOf(drafted, draft.alternatives[step.id]);
  return generated ? { ...step, intent: intentOf(step, draft.alternatives[step.id]) } : step;
}

/** Checks on the page as it is just before the first effect. They name no control, since a fix may change any. */
function checksBeforeEffect({ page }: RunReport, inputs: Inputs): { general: Check[]; recorded: Check[] } {
  if (!page || !originOf(page.url)) return { general: [], recorded: [] };
  const place = stablePath(page.url, Object.values(inputs).map(String)) ?? new URL(page.url).host;
  return {
    general: [{ check: 'url', contains: place, when: 'before-effect' }],
    recorded: shownInputChecks(inputs, page.text),
  };
}

async function adoptReading(outer: Stage, draft: Draft, signal?: AbortSignal): Promise<Adoption> {
  const stage = withSecrets(outer, draft);
  const { alternatives, points } = draft;
  const inputs = resolveInputs(draft.skill.contract, {});
  const { playbook, anchors, effects, report } = await capture(stage, withoutOutputSchema(draft.skill), {
    inputs,
    alternatives,
    points,
    signal,
  });
  requireReplayed(report, 'The replay');
  // What was captured while a password passed for an input was not masked, so it is captured again.
  const safer = withPasswordHidden(draft, anchors);
  if (safer) return adoptReading(outer, safer, signal);
  const skill: Skill = {
    ...draft.skill,
    contract: {
      ...withRowOutputs(draft.skill.contract, playbook),
      effects: { ...draft.skill.contract.effects, ...effects },
    },
    playbook: { ...playbook, steps: playbook.steps.map((step) => reworded(step, draft)) },
    anchors,
  };

  const second = await replay(stage, skill, { inputs, effects: { mode: 'stop' }, signal });
  requireReplayed(second, 'The second replay');
  const { sample, warnings } = firstSample(inputs, report.output, second.output);
  warnings.push(...resultWarnings(draft.recordedResult, second.output));
  const contract = { ...skill.contract, samples: [sample] };
  if (Object.keys(contract.effects).length > 0) {
    const checks = checksBeforeEffect(second, inputs);
    contract.checks = [...contract.checks, ...checks.general];
    sample.checks.push(...checks.recorded);
    if (checks.recorded.length === 0) {
      warnings.push('Only the address is checked before the effect. Add a before-effect check on what the page shows.');
    }
  }
  if (second.untested.length > 0) {
    const later = second.untested.length > 1 ? ' If a later one is an effect too, declare it in the contract.' : '';
    warnings.push(
      `The replay stopped before an effect, so these steps are untested: ${second.untested.join(', ')}.${later}`,
    );
  }
  const blocked = blockedOrigins(second);
  if (blocked.length > 0)
    warnings.push(`The skill works without these origins, which stay blocked: ${blocked.join(', ')}.`);
  const probes = await takeProbes(stage, { ...skill, contract }, inputs, sample.expect);
  if (probes.length > 0) skill.anchors.probes = probes;
  const verifiedAt = stage.today ?? todayIn({ timezone: skill.site?.timezone });
  return {
    skill: { ...skill, contract, playbook: { ...skill.playbook, verifiedAt } },
    warnings: [...new Set([...report.warnings, ...warnings])],
  };
}

/** Writes nothing. Throws ReplayFailed if the site does not behave as it did in the recording. */
export async function adopt(stage: Stage, draft: Draft, signal?: AbortSignal): Promise<Adoption> {
  try {
    return await adoptReading(stage, draft, signal);
  } catch (error) {
    if (!(error instanceof ReplayFailed) || !draft.otherReading) throw error;
    return adoptReading(stage, draft.otherReading, signal).catch(() => Promise.reject(error));
  }
}
