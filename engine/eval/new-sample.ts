// A run that failed in production becomes a sample, so that the same failure is looked for from then on.
import { UsageError } from '../errors.js';
import { parseContract } from '../skill/catalog.js';
import type { Inputs, Output, Sample } from '../skill/contract.js';
import { dayAt, daysBetween } from '../skill/days.js';
import { sameData } from '../skill/diff.js';
import { type Files, skillPaths } from '../skill/files.js';
import { resolveInputs } from '../skill/inputs.js';
import { editYaml } from '../skill/yaml-edit.js';
import type { RunRecord } from '../store/records.js';

export interface NewSample {
  sample: Sample;
  path: string;
  /** The contract with the sample added, and its comments and layout kept. */
  text: string;
}

/** A date that lay ahead of the run would soon lie behind the sample, so it keeps its distance from today. */
function relative(day: string, startedAt: number): string {
  const ahead = daysBetween(dayAt(startedAt), day);
  return ahead > 0 ? `today+${ahead}d` : ahead === 0 ? 'today' : day;
}

/** A failed run's output proves nothing, so the sample expects only what `expect` says and the contract checks. */
export function sampleFromRun(
  files: Files,
  run: RunRecord,
  { name, expect = {} }: { name?: string; expect?: Output },
): NewSample {
  const contract = parseContract(files, run.skill);
  const path = skillPaths(run.skill).contract;
  const secret = Object.keys(run.inputs).find((input) => String(run.inputs[input]).includes('[secret:'));
  if (secret) throw new UsageError(`The input ${secret} of this run holds a secret, so it cannot go in a contract.`);
  const inputs: Inputs = Object.fromEntries(
    Object.entries(run.inputs).map(([input, value]) => [
      input,
      contract.inputs[input]?.type === 'date' ? relative(String(value), run.startedAt) : value,
    ]),
  );
  const resolved = resolveInputs(contract, inputs);
  const twin = contract.samples.find((sample) => sameData(resolveInputs(contract, sample.inputs), resolved));
  if (twin) throw new UsageError(`The sample "${twin.name}" of ${run.skill} already has this run's inputs.`);

  const taken = (candidate: string) => contract.samples.some((sample) => sample.name === candidate);
  if (name !== undefined && taken(name)) throw new UsageError(`${run.skill} already has a sample named "${name}".`);
  const stem = `failed-${dayAt(run.startedAt)}`;
  let free = stem;
  for (let number = 2; taken(free); number += 1) free = `${stem}-${number}`;
  const sample: Sample = { name: name ?? free, inputs, expect, checks: [] };

  // With no samples the defaults are run, and adding the first must not end that.
  const hasDefaults = Object.values(contract.inputs).every((input) => input.default !== undefined);
  const keepsDefaults =
    contract.samples.length === 0 && hasDefaults && !sameData(resolveInputs(contract, {}), resolved);
  const written = { name: sample.name, inputs, ...(Object.keys(expect).length > 0 && { expect }) };
  const samples = [...contract.samples, ...(keepsDefaults ? [{ name: 'defaults' }] : []), written];
  return { sample, path, text: editYaml(path, files.get(path) ?? '', ['samples'], contract.samples, samples) };
}
