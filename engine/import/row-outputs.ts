// The output schema of an imported skill. A draft calls every output a text, and only the page shows which are rows.
import type { Contract } from '../skill/contract.js';
import { hasTrait, type Playbook } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';

/** For the first replay, which finds out what each output is. */
export function withoutOutputSchema(skill: Skill): Skill {
  return { ...skill, contract: { ...skill.contract, output: undefined } };
}

/** Columns are not named, so that a site may add one. */
export function withRowOutputs(contract: Contract, { steps }: Playbook): Contract {
  const rows = steps
    .flatMap((step) => (hasTrait(step, 'reads') ? Object.entries(step.fields) : []))
    .filter(([, { table, each }]) => table || each === true)
    .map(([name, { table }]) => [name, { type: 'array', items: { type: table ? 'object' : 'string' } }]);
  if (!contract.output || rows.length === 0) return contract;
  const properties = { ...(contract.output.properties as object), ...Object.fromEntries(rows) };
  return { ...contract, output: { ...contract.output, properties } };
}
