// Which sample the agents work on, which one they never see, and whether the samples can prove anything.

import type { BrowserEnvironment } from '../browser/environment.js';
import { sampleInputs } from '../replay/judgement.js';
import type { Contract, Inputs, Sample } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import { resolveInputs } from '../skill/inputs.js';
import type { Skill } from '../skill/skill.js';

/** The agents work on the first sample. */
export function practiceInputs(browserEnv: BrowserEnvironment, skill: Skill): Inputs {
  const [first = { name: 'defaults', inputs: {}, expect: {}, checks: [] }] = skill.contract.samples;
  return sampleInputs(browserEnv, skill, first);
}

/** The last sample whose inputs are not the ones that the agents work with. */
export function heldOutOf(browserEnv: BrowserEnvironment, skill: Skill, seen: Inputs): Sample | undefined {
  return skill.contract.samples.findLast((sample) => !sameData(sampleInputs(browserEnv, skill, sample), seen));
}

/** Why a pass against this contract would mean nothing. */
export function gapsOf(contract: Contract): string[] {
  const { samples, inputs, effects, sandbox } = contract;
  const checks = [...contract.checks, ...samples.flatMap((sample) => sample.checks)];
  const stopsEarly = !sandbox && Object.keys(effects).length > 0;
  const distinct = new Set(samples.map((sample) => JSON.stringify(resolveInputs(contract, sample.inputs))));
  const gaps = [
    checks.length === 0 &&
      !samples.some((sample) => Object.keys(sample.expect).length > 0) &&
      'Nothing can tell a right run from a wrong one. Add a check, or expected values to a sample.',
    stopsEarly &&
      !checks.some(({ when }) => when === 'before-effect') &&
      'Trial runs stop before the effect. Add a check with "when: before-effect" that judges the page there.',
    Object.keys(inputs).length > 0 &&
      distinct.size < 2 &&
      'Add samples until two have different inputs, so that one can be hidden from the agents.',
  ];
  return gaps.filter((gap) => gap !== false);
}
