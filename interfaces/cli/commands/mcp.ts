import { once } from 'node:events';
import type { Command } from 'commander';
import { interruption } from '../interrupt.js';
import { examples } from '../options.js';
import { withBelay } from '../with-belay.js';

export function register(program: Command): void {
  program
    .command('mcp')
    .description('let an agent find, run, teach and heal skills, over MCP on standard input and output')
    .option('--allow-effects <skill...>', "approve these skills' effects beforehand")
    .addHelpText('after', examples('claude mcp add belay -- belay mcp', 'belay mcp --allow-effects reorder-paper'))
    .action(async (options: { allowEffects?: string[] }) => {
      const [{ StdioServerTransport }, { createMcpServer }] = await Promise.all([
        import('@modelcontextprotocol/sdk/server/stdio.js'),
        import('../../mcp/server.js'),
      ]);
      await withBelay(async (belay) => {
        const { server, close } = createMcpServer(belay, options);
        try {
          const ended = Promise.race([once(process.stdin, 'end'), once(interruption(), 'abort')]);
          await server.connect(new StdioServerTransport());
          await ended;
        } finally {
          await close();
        }
      });
    });
}
