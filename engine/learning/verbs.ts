// The verbs as an agent sees them.
import { z } from 'zod';
import { MAX_OBSERVED_STEPS, ObservedStep } from '../verbs/planner.js';
import { defineTool, type Tool } from './tool.js';
import type { Workbench } from './workbench.js';

const Match = z.strictObject({
  role: z.string().optional().describe('As in the tree: row, listitem, article, heading, link, cell and so on.'),
  column: z.string().optional().describe('The header of its table column.'),
  beside: z.string().optional().describe('The caption just before it, such as "Total".'),
  hasText: z.string().optional().describe('Words that it contains.'),
  css: z.string().optional().describe('Only when nothing else will do.'),
  nth: z.number().int().optional().describe('Which match, from 0. Negative counts from the end.'),
});

const reading = {
  read: z
    .string()
    .optional()
    .describe('text (the default), ownText (without its buttons), value, or @href and the like.'),
  pattern: z.string().optional().describe('A regular expression whose first group is kept.'),
  type: z.enum(['string', 'number', 'boolean']).optional(),
};

export const ObservedField = z.strictObject({
  id: z.string().optional().describe('The element to read. With `match`, the element to look inside.'),
  match: Match.optional().describe('Names the element by what it is. Texts may hold placeholders.'),
  ...reading,
  each: z
    .union([z.literal(true), z.record(z.string(), z.strictObject({ match: Match.optional(), ...reading }))])
    .optional()
    .describe('Reads every `match` as a list: true for texts, or the fields of each item, matched inside it.'),
  table: z.boolean().optional().describe('Reads the table `id` as objects keyed by its headers.'),
  next: z.string().optional().describe('The id of the control that shows the next page of the list.'),
  empty: z.string().optional().describe('What the page says when there is nothing to list, if you have seen it.'),
});
export type ObservedField = z.infer<typeof ObservedField>;

export const VERBS = {
  observe: {
    name: 'observe',
    description: 'Shows the current page as a tree of elements with ids.',
    input: z.strictObject({
      fidelity: z.enum(['full', 'economy', 'lean']).optional().describe('full adds long texts and link addresses.'),
      from: z.number().int().nonnegative().optional().describe('For a long page: the line to start at.'),
    }),
  },
  act: {
    name: 'act',
    description:
      'Does steps on the current page, in order, stopping at the first that fails, and shows the page after.',
    input: z.strictObject({ steps: z.array(ObservedStep).min(1).max(MAX_OBSERVED_STEPS) }),
  },
  extract: {
    name: 'extract',
    description:
      'Reads output fields from the current page, and returns their values. One value: {"total": {"id": "e12"}}. ' +
      'A list: {"books": {"id": "e7", "match": {"role": "listitem"}, "each": {"title": {"match": {"role": "heading"}}}}}.',
    input: z.strictObject({
      intent: z.string().optional(),
      fields: z.record(z.string(), ObservedField).describe('By the names that the output schema gives them.'),
    }),
  },
  screenshot: { name: 'screenshot', description: 'Shows a picture of the page.', input: z.strictObject({}) },
  runSteps: {
    name: 'run_steps',
    description: 'Runs steps of the old playbook as they stand, until one fails, and shows the page after.',
    input: z.strictObject({
      from: z.string().describe("The first step's id."),
      through: z.string().optional().describe("The last step's id. By default, the end of the playbook."),
    }),
  },
};

export function browsingTools(bench: () => Workbench): Tool[] {
  return [
    defineTool(VERBS.observe, ({ fidelity, from }) => bench().observe(fidelity, from)),
    defineTool(VERBS.act, ({ steps }) => bench().act(steps)),
    defineTool(VERBS.extract, ({ fields, intent }) => bench().extract(fields, intent)),
    defineTool(VERBS.screenshot, () => bench().screenshot()),
  ];
}

export function rejoinTool(bench: () => Workbench): Tool {
  return defineTool(VERBS.runSteps, ({ from, through }) => bench().runSteps(from, through));
}
