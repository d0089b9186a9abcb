// What an agent can call. The same tools serve Belay's own doer and an agent on the other side of MCP.
import { z } from 'zod';
import { UsageError } from '../errors.js';

export interface ToolResult {
  text: string;
  /** JPEG. */
  image?: Uint8Array;
  isError?: boolean;
}

export interface Tool {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Bad input and a UsageError come back as results that the agent can act on. */
  call(input: unknown): Promise<ToolResult>;
}

export type ToolSpec<Input extends z.ZodObject> = { name: string; description: string; input: Input };

export function defineTool<Input extends z.ZodObject>(
  spec: ToolSpec<Input>,
  handle: (input: z.output<Input>) => ToolResult | Promise<ToolResult>,
): Tool {
  return {
    ...spec,
    async call(given) {
      const parsed = spec.input.safeParse(given);
      if (!parsed.success) return { text: `Nothing was done.\n${z.prettifyError(parsed.error)}`, isError: true };
      try {
        return await handle(parsed.data);
      } catch (error) {
        if (error instanceof UsageError) return { text: error.message, isError: true };
        throw error;
      }
    },
  };
}

export function inputSchemaOf({ input }: Pick<Tool, 'input'>): { type: 'object'; [keyword: string]: unknown } {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { ...schema, type: 'object' };
}
