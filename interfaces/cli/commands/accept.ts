import type { Command } from 'commander';
import { UsageError } from '../../../engine/errors.js';
import type { AcceptOptions, Settled } from '../../../engine/verify/accept.js';
import { interruption } from '../interrupt.js';
import { examples } from '../options.js';
import { EXIT, paint, print, progress } from '../output.js';
import { printable } from '../problems.js';

function describe({ sample, changes, reason }: Settled): string[] {
  const lines = changes.flatMap(({ field, expected, actual }) => [
    `  ${field}`,
    paint('red', `  - ${printable(String(JSON.stringify(expected)))}`),
    paint('green', `  + ${printable(String(JSON.stringify(actual)))}`),
  ]);
  if (reason) lines.push(`  ${printable(reason)}`);
  return lines.length > 0 ? [`Sample "${sample}":`, ...lines] : [`Sample "${sample}" passes as it is.`];
}

async function accept(name: string, options: AcceptOptions & { json?: boolean }): Promise<void> {
  const { openProject } = await import('../../../worker/project.js');
  const { openWorkingTree } = await import('../working-tree.js');
  const { parseSkill } = await import('../../../engine/skill/catalog.js');
  const { skillPaths, writeFiles } = await import('../../../engine/skill/files.js');
  const { staleManuals } = await import('../../../engine/skill/write.js');
  const { acceptAnswers } = await import('../../../engine/verify/accept.js');

  const { root, files } = await openWorkingTree();
  const skill = parseSkill(files, name);
  if (skill.contract.samples.length === 0) throw new UsageError(`${name} has no samples, so none can be stale.`);
  const signal = interruption();
  const project = await openProject(root, process.env, { onProgress: progress });
  try {
    progress(`Replaying ${name}`);
    const { samples, text } = await acceptAnswers(await project.browserEnv(), skill, files, { ...options, signal });
    const file = skillPaths(name).contract;
    if (text !== undefined) {
      const edited = new Map(files).set(file, text);
      await writeFiles(root, staleManuals([parseSkill(edited, name)], edited).set(file, text));
    }
    const refused = samples.some(({ outcome }) => outcome === 'refused');
    const outcome = refused ? 'refused' : text === undefined ? 'unchanged' : 'accepted';
    const verdict =
      outcome === 'accepted'
        ? `Wrote ${options.shape ? 'a check of the shape' : 'the new answer'} to ${file}. Commit it to settle the sample.`
        : 'Nothing was written.';
    const document = { outcome, skill: name, file, samples };
    print(options, document, [...samples.flatMap(describe), verdict], refused ? EXIT.failed : EXIT.ok);
  } finally {
    await project.close();
  }
}

export function register(program: Command): void {
  program
    .command('accept')
    .description("write today's answer into a stale sample in the working tree's contract, uncommitted")
    .argument('<name>')
    .option('--sample <name>', 'only this sample; by default, all')
    .option('--shape', 'from now on expect any answer of the same kind, for data that keeps moving')
    .option('--force', 'take an answer of another kind, or one whose old value the page still shows')
    .addHelpText(
      'after',
      `${examples('belay accept balance', 'belay accept balance --sample savings --shape')}` +
        '\n\nExit codes: 0 accepted or unchanged, 1 refused, 2 wrong usage.',
    )
    .action(accept);
}
