import type { Command } from 'commander';
import { examples } from '../options.js';
import { print } from '../output.js';
import { withBelay } from '../with-belay.js';

export function register(program: Command): void {
  program
    .command('hint <name> <text>')
    .description('give advice to the learning loop that is running for a skill')
    .addHelpText('after', examples('belay hint invoice-total "Paid invoices are under the Archive tab."'))
    .action(async (name: string, text: string, options: { json?: boolean }) => {
      const { hint } = await import('../../client/learning.js');
      print(
        options,
        { id: await withBelay((belay) => hint(belay, name, text)) },
        'The doer will read it at its next turn.',
      );
    });
}
