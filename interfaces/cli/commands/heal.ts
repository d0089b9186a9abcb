import type { Command } from 'commander';
import type { HealResult } from '../../client/types.js';
import { aborted, interruption } from '../interrupt.js';
import { examples } from '../options.js';
import { EXIT, exitCodeOf, paint, print, progress } from '../output.js';
import { withBelay } from '../with-belay.js';

function describe(result: HealResult): string[] {
  const { outcome, skill, reason, branch, pullRequest, changes, tried, proof, failure } = result;
  const cause = result.cause === 'input' && failure?.stale ? 'stale sample' : result.cause;
  const lines = [
    `${paint(exitCodeOf(outcome) === EXIT.ok ? 'green' : 'yellow', outcome)} ${skill}${cause && cause !== 'healthy' ? ` (${cause})` : ''}`,
    reason,
    ...(outcome === 'needs-human' ? tried.map(({ rung, summary }) => `  ${rung}: ${summary}`) : []),
    ...(branch || proof?.verdict === 'unverifiable' ? (changes ?? []).map((change) => `  ${change}`) : []),
    branch && proof && `Proved: it passed ${proof.passes} of ${proof.attempts} runs in fresh browsers.`,
    ...(branch ? (proof?.compared ?? []) : []),
    ...(branch ? (proof?.notCompared ?? []) : []).map((line) => `Not shown: ${line}`),
    branch && `Try it: belay run ${skill} --ref ${branch}`,
    pullRequest && `Review it: ${pullRequest}`,
  ];
  return lines.filter((line): line is string => Boolean(line));
}

export function register(program: Command): void {
  program
    .command('heal')
    .description('find out why a skill fails, and propose a proved fix')
    .argument('<name>')
    .option('--hint <text>', 'advice for the model; it also revises a fix that is already proposed')
    .addHelpText(
      'after',
      `${examples('belay heal order-status', 'belay heal order-status --hint "Orders moved under Account"')}` +
        '\n\nExit codes: 0 healthy or proposed, 1 waiting or needs a human, 2 wrong usage.',
    )
    .action((name: string, options: { hint?: string; json?: boolean }) =>
      withBelay(async (belay) => {
        const signal = interruption();
        progress(`Trying ${name} in a fresh browser…`);
        const result = await Promise.race([belay.heal(name, { hint: options.hint }), aborted(signal)]);
        if (result) return print(options, result, describe(result), exitCodeOf(result.outcome));
        const error = `Interrupted. To take the heal up again: belay heal ${name}`;
        print(options, { error }, error, EXIT.interrupted);
      }),
    );
}
