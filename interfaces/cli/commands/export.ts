import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { UsageError } from '../../../engine/errors.js';
import type { Skill } from '../../../engine/skill/skill.js';
import { examples } from '../options.js';
import { print } from '../output.js';

interface Options {
  to: 'playwright' | 'agents' | 'claude';
  out?: string;
  global?: boolean;
  json?: boolean;
}

async function install(skills: Skill[], folder: string): Promise<string[]> {
  const { readFile } = await import('node:fs/promises');
  const { writeFiles } = await import('../../../engine/skill/files.js');
  const { renderManual } = await import('../../../engine/skill/manual.js');
  const files = new Map(skills.map((skill) => [`${skill.name}/SKILL.md`, renderManual(skill)]));
  for (const path of files.keys()) {
    const there = await readFile(join(folder, path), 'utf8').catch(() => undefined);
    if (there !== undefined && !there.includes('generated-by: belay')) {
      throw new UsageError(`${join(folder, path)} exists, and Belay did not write it. Move it away first.`);
    }
  }
  await writeFiles(folder, files);
  return [...files.keys()].map((path) => join(folder, path));
}

async function exportSkills(names: string[], options: Options): Promise<void> {
  const { parseSkill, skillNames } = await import('../../../engine/skill/catalog.js');
  const { exportScript } = await import('../../../engine/export/script.js');
  const { writeFiles } = await import('../../../engine/skill/files.js');
  const { openWorkingTree } = await import('../working-tree.js');

  const { root, files } = await openWorkingTree();
  const skills = (names.length > 0 ? names : skillNames(files)).map((name) => parseSkill(files, name));
  if (skills.length === 0) throw new UsageError('There is no skill to export.');
  let written: string[];
  if (options.to === 'playwright') {
    const folder = resolve(options.out ?? join(root, 'exported'));
    const scripts = new Map(skills.map((skill) => [`${skill.name}.mjs`, exportScript(skill)]));
    await writeFiles(folder, scripts);
    written = [...scripts.keys()].map((file) => join(folder, file));
  } else {
    written = await install(
      skills,
      resolve(options.out ?? join(options.global ? homedir() : root, `.${options.to}`, 'skills')),
    );
  }
  print(
    options,
    { files: written },
    written.map((file) => `Wrote ${relative(process.cwd(), file)}`),
  );
}

export function register(program: Command): void {
  program
    .command('export')
    .description('write skills as standalone Playwright scripts, or install their SKILL.md for agents')
    .argument('[names...]', 'the skills to export; by default, all')
    .addOption(
      new Option('--to <kind>', 'scripts in exported/, or SKILL.md in .agents/skills/ or .claude/skills/')
        .choices(['playwright', 'agents', 'claude'])
        .default('playwright'),
    )
    .option('--out <folder>', 'write there instead')
    .option('--global', 'install SKILL.md in your home folder, for every project')
    .addHelpText('after', examples('belay export order-status', 'belay export --to claude'))
    .action(exportSkills);
}
