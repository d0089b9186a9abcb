import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../../engine/errors.js';
import { examples } from '../options.js';
import { print } from '../output.js';
import { counted } from '../problems.js';

async function writeTypes(options: { out?: string; json?: boolean }): Promise<void> {
  const { isError } = await import('../../../engine/skill/catalog.js');
  const { exportTypes } = await import('../../../engine/export/types.js');
  const { writeFiles } = await import('../../../engine/skill/files.js');
  const { lintCatalog, openWorkingTree } = await import('../working-tree.js');

  const { root, files } = await openWorkingTree();
  const { skills, problems } = lintCatalog(files, []);
  const file = resolve(options.out ?? join(root, 'skills.d.ts'));
  await writeFiles(dirname(file), new Map([[basename(file), exportTypes(skills)]]));
  if (problems.some(isError)) {
    const message = `${relative(process.cwd(), file)} was written without the skills that have errors.`;
    throw new UsageError([...problems.filter(isError), { severity: 'warning', message }]);
  }
  const names = skills.map(({ name }) => name);
  print(
    options,
    { file, skills: names },
    `Wrote the types of ${counted(names.length, 'skill')} to ${relative(process.cwd(), file)}.`,
  );
}

export function register(program: Command): void {
  program
    .command('types')
    .description("write TypeScript types for every skill's inputs and output")
    .option('--out <file>', 'by default, skills.d.ts at the root of the repository')
    .addHelpText('after', examples('belay types', 'belay types --out src/skills.d.ts'))
    .action(writeTypes);
}
