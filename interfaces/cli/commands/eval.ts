import { type Command, InvalidArgumentError, Option } from 'commander';
import type { EvalOptions } from '../evaluator.js';
import { examples } from '../options.js';

function percentage(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text) || Number.parseFloat(text) > 100)
    throw new InvalidArgumentError('Give a percentage, from 0 to 100.');
  return Number.parseFloat(text) / 100;
}

function seeds(text: string, earlier: number[] = []): number[] {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('A seed is a whole number.');
  return [...new Set([...earlier, Number(text)])];
}

function pairings(text: string, earlier: NonNullable<EvalOptions['models']> = []): EvalOptions['models'] {
  const [, doer, teacher] = /^([^,\s]+),([^,\s]+)$/.exec(text) ?? [];
  if (!doer || !teacher) throw new InvalidArgumentError('Write it as DOER,TEACHER.');
  if (earlier.length === 2) throw new InvalidArgumentError('At most two pairings are compared.');
  return [...earlier, { doer, teacher }];
}

export function register(program: Command): void {
  program
    .command('eval')
    .description('judge skills by their route as well as their result, and write a report')
    .argument('[names...]', 'the tasks or skills to run; by default, all')
    .option('--suite <file>', "a suite of tasks; by default, the contracts' samples")
    .addOption(new Option('--network <mode>', "in place of the suite's").choices(['offline', 'recorded', 'live']))
    .addOption(new Option('--record', 'save masked HAR files for --network recorded').conflicts(['against', 'models']))
    .option('--seed <n>', "run this seed, in place of the suite's; may be repeated", seeds)
    .option('--ref <ref>', 'judge the skills of this commit, not of the working tree')
    .addOption(new Option('--against <ref>', 'compare with the skills of this commit').conflicts('models'))
    .option('--models <doer,teacher>', 'have these models learn the skills anew; give two to compare', pairings)
    .option('--at-least <percent>', 'the success rate that passes (default: 100)', percentage)
    .option('--out <folder>', 'where the reports go (default: .belay/eval)')
    .addHelpText(
      'after',
      examples(
        'belay eval',
        'belay eval order-status --ref belay/heal/order-status --against main',
        'belay eval --suite evals/suite.yaml --network recorded --at-least 90',
        'belay eval --models claude-haiku-5-5,claude-opus-5-5 --models claude-sonnet-5-5,claude-sonnet-5-5',
      ),
    )
    .action(async (names: string[], options: EvalOptions) =>
      (await import('../evaluator.js')).runEvaluation(names, options),
    );
}
