import type { Command } from 'commander';
import { UsageError } from '../../../engine/errors.js';
import { examples, keyValues } from '../options.js';
import { print } from '../output.js';

interface Options {
  name?: string;
  expect?: Record<string, string>;
  json?: boolean;
}

async function add(idOrSkill: string, options: Options): Promise<void> {
  const { openProject } = await import('../../../worker/project.js');
  const { sampleFromRun } = await import('../../../engine/eval/new-sample.js');
  const { parseSkill } = await import('../../../engine/skill/catalog.js');
  const { readWorkingTree, writeFiles } = await import('../../../engine/skill/files.js');
  const { staleManuals } = await import('../../../engine/skill/write.js');

  const project = await openProject();
  try {
    const { runs } = project.store;
    const lastFailed = { skill: idOrSkill, kind: 'run', outcome: 'failed', production: true, limit: 1 } as const;
    const run = (await runs.get(idOrSkill)) ?? (await runs.list(lastFailed))[0];
    if (!run) throw new UsageError(`"${idOrSkill}" is neither a run's id nor a skill with a failed production run.`);
    const files = await readWorkingTree(project.root);
    const { sample, path, text } = sampleFromRun(files, run, options);
    const edited = new Map(files).set(path, text);
    await writeFiles(project.root, staleManuals([parseSkill(edited, run.skill)], edited).set(path, text));
    print(options, { skill: run.skill, run: run.id, sample, file: path }, [
      `Added the sample "${sample.name}" to ${path}, from the run ${run.id}.`,
      `Check that its inputs may be committed, then try it: belay verify ${run.skill}`,
    ]);
  } finally {
    await project.close();
  }
}

export function register(program: Command): void {
  program
    .command('sample')
    .description("add to a skill's samples")
    .addHelpText(
      'after',
      `${examples('belay sample add order-status')}\n\nTo settle a stale sample, whose answer has moved: belay accept NAME`,
    )
    .command('add')
    .description("turn a failed run into a sample in the working tree's contract, uncommitted")
    .argument('<run>', "a run's id, or a skill's name for its last failed production run")
    .option('--name <name>', "the sample's name")
    .option('--expect <field=value>', 'an output that a right run gives; may be repeated', keyValues)
    .addHelpText(
      'after',
      examples('belay sample add order-status', 'belay sample add order-status/7f3a --expect status=Shipped'),
    )
    .action((run: string, _, command: Command) => add(run, command.optsWithGlobals()));
}
