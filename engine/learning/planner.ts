// Serves the verbs when they are given an instruction in words.
import { z } from 'zod';
import { MAX_OBSERVED_STEPS, ObservedStep, type Planner, type PlannerRequest } from '../verbs/planner.js';
import { converse } from './model/conversation.js';
import type { Model } from './model/model.js';
import { sections, systemPrompt } from './prompts.js';

/** One answer, and room to correct it twice. */
const MAX_TURNS = 3;

export function plannerFor(model: Model): Planner {
  async function ask<Answer extends z.ZodObject>(
    { instruction, page, signal }: PlannerRequest,
    description: string,
    input: Answer,
    schema?: object,
  ): Promise<z.output<Answer>> {
    const text = sections({ Page: page, Instruction: instruction, 'Schema of the data': JSON.stringify(schema) });
    const ending = await converse(model, {
      system: systemPrompt('planner'),
      opening: () => [{ text }],
      answer: { name: 'answer', description, input },
      maxTurns: MAX_TURNS,
      signal,
    });
    if ('reason' in ending) throw new Error(`No answer came to "${instruction}". ${ending.reason}`);
    return ending.answer;
  }

  return {
    async rank(request) {
      const input = z.object({ ids: z.array(z.string()) });
      return (await ask(request, 'Give the ids of the elements that serve the instruction, best first.', input)).ids;
    },
    async plan(request) {
      const input = z.object({ steps: z.array(ObservedStep).max(MAX_OBSERVED_STEPS) });
      return (await ask(request, 'Give the steps that carry out the instruction on this page.', input)).steps;
    },
    async extract(request) {
      const input = z.object({ data: z.unknown() });
      return (await ask(request, 'Give the data, in the shape of its schema.', input, request.schema)).data;
    },
  };
}
