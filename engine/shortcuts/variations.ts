// Inputs that no sample has, chosen to expose a shortcut that only happens to fit the samples.
import type { Inputs, InputValue } from '../skill/contract.js';
import type { Skill } from '../skill/skill.js';

/** Each costs a run of the UI steps. A longer list of options is tried by its oddest entries. */
const MAX_VARIATIONS = 8;
const DAY_MS = 86_400_000;

function oddness(value: InputValue): number {
  return String(value).replace(/(?<=.)[a-z]/g, '').length;
}

function optionsOf({ contract, playbook, anchors }: Skill, name: string): InputValue[] | undefined {
  const offered = playbook.steps
    .filter((step) => step.action === 'select' && step.value === `{{inputs.${name}}}`)
    .flatMap(({ id }) => anchors.steps[id]?.element?.options ?? [])
    .filter((option) => option.trim() !== '' && !option.includes('{{'));
  const typed = contract.inputs[name]?.type === 'number' ? offered.map(Number).filter(Number.isFinite) : offered;
  const options = contract.inputs[name]?.enum ?? typed;
  return options.length > 0 ? options.toSorted((a, b) => oddness(b) - oddness(a)) : undefined;
}

/**
 * One day that cannot be read as a month, and one whose day and month both show whether they are padded. The second
 * is in another year. Every date moves by the same number of days, so a return still follows its departure.
 */
function shiftsFor(date: string): number[] {
  const from = new Date(date);
  const later = (holds: (day: Date) => boolean): number => {
    let days = 1;
    while (!holds(new Date(from.getTime() + days * DAY_MS))) days++;
    return days;
  };
  const year = from.getUTCFullYear();
  return [later((day) => day.getUTCDate() > 12), later((day) => day.getUTCFullYear() > year && day.getUTCDate() === 3)];
}

function madeUp(skill: Skill, name: string, base: Inputs, position: number): InputValue[] {
  const { inputs } = skill.contract;
  const value = base[name];
  const type = inputs[name]?.type;
  if (type === 'boolean') return [!value];
  if (type === 'number') return [Number(value) + 1];
  if (type === 'file') return [];
  const isDate = (text: unknown) => /^\d{4}-\d\d-\d\d$/.test(String(text)) && !Number.isNaN(Date.parse(String(text)));
  if (isDate(value)) {
    const shifts = shiftsFor(String(Object.values(base).find(isDate)));
    return shifts.map((days) => new Date(Date.parse(String(value)) + days * DAY_MS).toISOString().slice(0, 10));
  }
  // The first keeps the value's shape, for a field that checks it. The second has to be encoded.
  const alike = String(value).replace(/(\d)(?=\D*$)|([a-z])$/i, (_, digit, letter) =>
    digit ? String((Number(digit) % 9) + 1) : letter === 'x' ? 'z' : 'x',
  );
  return [alike, `Zoë & Co/${position + 2}+b`];
}

/** For each input, the other values to try: the page's own options, or made-up ones. */
export function alternatives(skill: Skill, base: Inputs): Record<string, InputValue[]> {
  const entries = Object.keys(base).map((name, position) => {
    const values = optionsOf(skill, name) ?? madeUp(skill, name, base, position);
    return [name, values.filter((value) => value !== base[name]).slice(0, MAX_VARIATIONS)];
  });
  return Object.fromEntries(entries);
}

/** The nth variation takes every input's nth alternative, so that few runs try them all. */
export function variations(others: Record<string, InputValue[]>): Inputs[] {
  const length = Math.max(0, ...Object.values(others).map((values) => values.length));
  return Array.from({ length }, (_, nth) =>
    Object.fromEntries(
      Object.entries(others).flatMap(([name, values]) => (values[nth] === undefined ? [] : [[name, values[nth]]])),
    ),
  );
}
