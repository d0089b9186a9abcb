// The verbs as an agent sees them.
import { z } from 'zod';
import { MAX_OBSERVED_STEPS, ObservedStep } from '../verbs/planner.js';
import { ObservedField } from './observed-field.js';
import type { RecordingSession } from './recording-session.js';
import { defineTool, type Tool } from './tool.js';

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

export function browsingTools(recording: () => RecordingSession): Tool[] {
  return [
    defineTool(VERBS.observe, ({ fidelity, from }) => recording().observe(fidelity, from)),
    defineTool(VERBS.act, ({ steps }) => recording().act(steps)),
    defineTool(VERBS.extract, ({ fields, intent }) => recording().extract(fields, intent)),
    defineTool(VERBS.screenshot, () => recording().screenshot()),
  ];
}

export function rejoinTool(recording: () => RecordingSession): Tool {
  return defineTool(VERBS.runSteps, ({ from, through }) => recording().runSteps(from, through));
}
