// The seam between the verbs and a model. The browser layer calls no model itself.
import { z } from 'zod';
import { ACTIONS, type Step, type StepWith } from '../skill/actions/table.js';

/** Enough for a long form, and few enough that the page is observed again before it has changed beyond recognition. */
export const MAX_OBSERVED_STEPS = 20;

const OFFERED = ACTIONS.filter(({ traits }) => !traits.some((trait) => trait === 'playbookOnly')).map(
  ({ name }) => name,
) as Exclude<Step, StepWith<'playbookOnly'>>['action'][];

/** One action on an element that `observe` listed. */
export const ObservedStep = z.strictObject({
  action: z.enum(OFFERED),
  id: z.string().optional().describe('The id of an element in the latest observation.'),
  value: z.string().optional().describe('For fill, type, select and upload. It may hold placeholders.'),
  key: z.string().optional().describe('For press, such as Enter or Control+A.'),
  url: z.string().optional().describe('For navigate.'),
  to: z.string().optional().describe('For drag: the id of the element to drop on.'),
  by: z.strictObject({ x: z.number(), y: z.number() }).optional().describe('For drag and scroll, in pixels.'),
  tab: z.number().int().optional().describe('For switch-tab: from 0, as opened.'),
  dialog: z
    .strictObject({ accept: z.boolean(), text: z.string().optional() })
    .optional()
    .describe('How to answer a confirm or prompt that the action opens.'),
  intent: z.string().optional().describe('What the action is for, in words.'),
  effect: z.string().optional().describe("The contract's effect that the action causes."),
});
export type ObservedStep = z.infer<typeof ObservedStep>;

export interface PlannerRequest {
  instruction: string;
  /** The observed page, masked and already quoted as data. */
  page: string;
  signal?: AbortSignal;
}

export interface Planner {
  /** The ids of the candidates that serve the instruction, best first. */
  rank(request: PlannerRequest): Promise<string[]>;
  plan(request: PlannerRequest): Promise<ObservedStep[]>;
  /** Data from the page, in the shape of a JSON Schema. */
  extract(request: PlannerRequest & { schema: Record<string, unknown> }): Promise<unknown>;
}
