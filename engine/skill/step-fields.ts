// The keys that every step has, whatever its action.
import { z } from 'zod';
import { DurationText } from './duration.js';
import { Target } from './target.js';

/** What must be true once a step is done. Every field that is given must hold. */
export const Expectation = z.strictObject({
  url: z.string().optional().describe('A part of the address.'),
  visible: Target.optional(),
  hidden: Target.optional(),
  text: z.string().optional().describe('Words that the page shows.'),
  request: z.string().optional().describe('A request that the step causes, as "METHOD /path". * is any one segment.'),
  newTab: z.boolean().optional().describe('The step opens a tab, and the next steps run in it.'),
  download: z.strictObject({ type: z.string().optional(), name: z.string().optional() }).optional(),
  readBack: z
    .strictObject({ url: z.string(), text: z.string() })
    .optional()
    .describe('Another page that shows this text once the effect has happened. It settles an uncertain outcome.'),
});
export type Expectation = z.infer<typeof Expectation>;

export const common = {
  id: z.string().describe('Unique in the playbook, and kept through repairs.'),
  intent: z.string().describe('What the step is for, in words.'),
  expect: Expectation.optional(),
  effect: z.string().optional().describe("The contract's effect that this step causes."),
  harmless: z
    .boolean()
    .optional()
    .describe('It reads as an effect but sends nothing. Any write that it makes is held back.'),
  optional: z.boolean().optional().describe('Skipped when its target is not there.'),
  timeout: DurationText.optional().describe('The longest that the step waits for its target or its result.'),
  actor: z.literal('human').optional().describe('A person does this step; the run waits for its expectation.'),
  dialog: z
    .strictObject({ accept: z.boolean(), text: z.string().optional() })
    .optional()
    .describe('How to answer a confirm or prompt that the step opens. By default it is dismissed.'),
};

export const Point = z.strictObject({ x: z.number(), y: z.number() });
export type Point = z.infer<typeof Point>;
