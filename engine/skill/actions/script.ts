import { z } from 'zod';
import type { Output } from '../contract.js';
import { defineAction } from './action.js';

export const script = defineAction({
  name: 'script',
  keys: { source: z.string().describe('A function of the inputs.') },
  traits: ['runsScript', 'playbookOnly'],
  async onPage({ source }, { page, inputs }) {
    const result: unknown = await page.evaluate(`(${source})(${JSON.stringify(inputs)})`);
    const isOutput = result !== null && typeof result === 'object' && !Array.isArray(result);
    return isOutput ? (result as Output) : undefined;
  },
  describe: ({ source }) => `Run this script in the page: \`${source}\``,
  export: ({ source }) => [
    `keep(output, await page.evaluate(${JSON.stringify(`(${source})(`)} + JSON.stringify(inputs) + ")"));`,
  ],
});
