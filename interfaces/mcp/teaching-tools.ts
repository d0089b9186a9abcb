import { z } from 'zod';
import { FINISH } from '../../engine/learning/doer.js';
import { PROPOSE_CONTRACT } from '../../engine/learning/terms.js';
import { defineTool, type Tool } from '../../engine/learning/tool.js';
import { browsingTools, rejoinTool } from '../../engine/learning/verbs.js';
import type { McpSession } from './session.js';

const START_TEACHING = {
  name: 'start_teaching',
  description:
    'Opens a browser in which you do a task once, so that it becomes a skill that runs without a model. The reply says how to go on.',
  input: z.strictObject({
    name: z.string().describe('Lowercase words joined by hyphens.'),
    goal: z.string().optional().describe('One sentence. Leave it and `url` out if skills/NAME/contract.yaml exists.'),
    url: z.string().optional().describe("Where the task starts. The browser may reach only this address's origin."),
    site: z.string().optional().describe('A site of belay.yaml, whose login the skill shares.'),
  }),
};

const START_HEALING = {
  name: 'start_healing',
  description:
    'Finds out why a skill fails and, if its site has changed, opens a browser at the broken step for you to mend.',
  input: z.strictObject({ name: z.string() }),
};

const FINISH_AND_PROPOSE = {
  name: FINISH.name,
  description:
    'Has your steps replayed and checked in fresh browsers, and proposed for review if they pass. With `done` false, gives up.',
  input: FINISH.input.extend({
    strategy: z
      .string()
      .max(4000)
      .optional()
      .describe('The route in your own words, for whoever repairs the skill later.'),
  }),
};

export function teachingTools(session: McpSession): Tool[] {
  return [
    defineTool(START_TEACHING, ({ name, ...start }) => session.startTeaching(name, start)),
    defineTool(START_HEALING, ({ name }) => session.startHealing(name)),
    defineTool(PROPOSE_CONTRACT, (terms) => session.setContract(terms)),
    ...browsingTools(() => session.recording),
    rejoinTool(() => session.recording),
    defineTool(FINISH_AND_PROPOSE, (ending) => session.finish(ending)),
  ];
}
