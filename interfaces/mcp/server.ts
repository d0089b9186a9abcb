import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { UsageError } from '../../engine/errors.js';
import type { Tool, ToolResult } from '../../engine/learning/tool.js';
import { packagePath } from '../../engine/package-root.js';
import { QUOTING_RULE } from '../../engine/verbs/quote.js';
import type { Belay } from '../client/types.js';
import { McpSession } from './session.js';
import { type Approver, skillTools } from './skill-tools.js';
import { teachingTools } from './teaching-tools.js';

export interface McpOptions {
  /** Skills whose effects the person who started the server has approved beforehand. */
  allowEffects?: string[];
}

const INSTRUCTIONS = `Belay runs browser tasks that it has learned, with no model. Before doing a task on a site by other means, \
try find_skills. To add a skill use start_teaching, and to mend one that fails use start_healing. ${QUOTING_RULE}`;
/** Clients give up on a call that is silent for a minute, and a proof can take longer. */
const PROGRESS_MS = 5000;

function contentOf({ text, image, isError }: ToolResult): CallToolResult {
  const pictures = image
    ? [{ type: 'image' as const, mimeType: 'image/jpeg', data: Buffer.from(image).toString('base64') }]
    : [];
  return { content: [{ type: 'text', text }, ...pictures], isError };
}

/** The agent that asks for an effect is never the one that approves it. */
function approverFor({ server }: McpServer, { project }: Belay, allowed: string[]): Approver {
  return async ({ skill, effects, inputs }) => {
    if (allowed.includes(skill)) return 'belay mcp --allow-effects';
    if (!server.getClientCapabilities()?.elicitation) {
      throw new UsageError(
        `A person must approve this, and this client cannot ask one. Nothing was run. The user can run "belay run ${skill}", or start "belay mcp --allow-effects ${skill}".`,
      );
    }
    const what = effects.map(({ name, risk, description }) => `${description ?? name} (${risk})`).join('; ');
    const { action, content } = await server.elicitInput(
      {
        message: `Run "${skill}" with ${JSON.stringify(inputs)}? Its effects: ${what}.`,
        requestedSchema: {
          type: 'object',
          properties: { approve: { type: 'boolean', title: 'Approve' } },
          required: ['approve'],
        },
      },
      { timeout: project.settings.durations.approval },
    );
    return action === 'accept' && content?.approve === true
      ? `the user of ${server.getClientVersion()?.name ?? 'an MCP client'}`
      : undefined;
  };
}

export function createMcpServer(
  belay: Belay,
  { allowEffects = [] }: McpOptions = {},
): { server: McpServer; close(): Promise<void> } {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const server = new McpServer({ name: 'belay', version }, { instructions: INSTRUCTIONS });
  const session = new McpSession(belay.project);

  function offer({ name, description, input, call }: Tool, annotations: ToolAnnotations): void {
    server.registerTool(
      name,
      { description, inputSchema: input, annotations },
      async (given, { _meta, sendNotification }) => {
        const progressToken = _meta?.progressToken;
        let progress = 0;
        const beat = setInterval(() => {
          if (progressToken === undefined) return;
          sendNotification({ method: 'notifications/progress', params: { progressToken, progress: ++progress } }).catch(
            () => {},
          );
        }, PROGRESS_MS);
        return contentOf(await call(given).finally(() => clearInterval(beat)));
      },
    );
  }

  const skills = skillTools(belay, approverFor(server, belay, allowEffects));
  offer(skills.find, { readOnlyHint: true, openWorldHint: false });
  offer(skills.run, { readOnlyHint: true });
  offer(skills.runWithEffects, { destructiveHint: true, idempotentHint: true });

  // These share one page, so calls that a client sends together take turns.
  let turn: Promise<unknown> = Promise.resolve();
  for (const tool of teachingTools(session)) {
    const call: Tool['call'] = (given) => {
      const result = turn.then(() => tool.call(given));
      turn = result.catch(() => {});
      return result;
    };
    offer({ ...tool, call }, { readOnlyHint: ['observe', 'screenshot'].includes(tool.name), destructiveHint: false });
  }
  return { server, close: () => server.close().finally(() => session.close()) };
}
