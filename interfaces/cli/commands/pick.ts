import type { Command } from 'commander';
import { UsageError } from '../../../engine/errors.js';
import { interruption } from '../interrupt.js';
import { examples } from '../options.js';
import { print, progress, warn } from '../output.js';
import { printable } from '../problems.js';

interface Options {
  field?: string;
  draft?: boolean;
  json?: boolean;
}

async function pick(name: string, stepId: string, options: Options): Promise<void> {
  const { pickTarget, placeIn } = await import('../../../engine/inspect/pick.js');
  const { parseSkill, skillNames } = await import('../../../engine/skill/catalog.js');
  const { describeTarget } = await import('../../../engine/skill/describe-target.js');
  const { writeFiles } = await import('../../../engine/skill/files.js');
  const { skillFiles } = await import('../../../engine/skill/write.js');
  const { draftFolder, hasDraft, inDraft, readDraft } = await import('../kept-draft.js');
  const { withVisibleBrowser } = await import('../visible-browser.js');
  const { openWorkingTree } = await import('../working-tree.js');

  const { root, files: tree } = await openWorkingTree();
  if (options.draft && !hasDraft(root, name)) throw new UsageError(`There is no draft in ${draftFolder(name)}.`);
  const isDraft = options.draft || (!skillNames(tree).includes(name) && hasDraft(root, name));
  const { draft, files } = isDraft ? await readDraft(root, tree, name) : { draft: undefined, files: tree };
  const before = draft?.skill ?? parseSkill(files, name);
  const place = placeIn(before, stepId, options.field);

  const what = printable(place.field ?? place.step.intent);
  const onOpen = (): void =>
    progress(`Click the element in the browser, for: ${what}. The page does not get the click.`);
  progress(`Replaying ${name} up to step ${stepId}`);
  const { skill, target, warnings } = await withVisibleBrowser(root, (browserEnv) =>
    pickTarget(browserEnv, before, place, { recorded: draft, signal: interruption(), onOpen }),
  );

  const changed = isDraft ? inDraft(skillFiles(skill, files)) : skillFiles(skill, files);
  await writeFiles(root, changed);
  const written = [...changed.keys()];
  for (const warning of warnings) warn(printable(warning));
  print(options, { skill: name, step: stepId, field: place.field, target, previous: place.target, written, warnings }, [
    printable(`Step ${stepId} now uses ${describeTarget(target)}.`),
    ...written.map((path) => `Wrote ${path}`),
    isDraft
      ? `Next: belay import ${draftFolder(name)}${skillNames(tree).includes(name) ? ' --force' : ''}`
      : `Next: belay verify ${name}`,
  ]);
}

export function register(program: Command): void {
  program
    .command('pick')
    .description("replay a skill up to a step, and point at that step's element in the browser")
    .argument('<name>', 'a skill of the working tree, or the draft that a failed import kept')
    .argument('<step>', "the step's id")
    .option('--field <name>', 'which field of an extract step')
    .option('--draft', 'use the kept draft, although a skill has the same name')
    .addHelpText('after', examples('belay pick order-status track', 'belay pick order-status read --field status'))
    .action(pick);
}
