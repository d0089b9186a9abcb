import type { Command } from 'commander';
import { UsageError } from '../../../engine/errors.js';
import type { Finding } from '../../../engine/skill/review.js';
import { examples } from '../options.js';
import { canAsk, EXIT, paint, print } from '../output.js';
import { printable } from '../problems.js';

interface Options {
  from?: string;
  name?: string;
  yes?: boolean;
  json?: boolean;
}

const findingLine = ({ level, message }: Finding): string =>
  `  ${paint(level === 'block' ? 'red' : 'yellow', `${level}:`)} ${printable(message)}`;

async function accepts(review: string[], options: Options): Promise<boolean> {
  if (options.yes || !canAsk(options)) return options.yes ?? false;
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: `${review.join('\n')}\nAdd it?`, initialValue: false })) === true;
}

async function add(wanted: string, options: Options): Promise<void> {
  const { copySkill } = await import('../../../engine/import/copy.js');
  const { writeFiles } = await import('../../../engine/skill/files.js');
  const { reviewSafety } = await import('../../../engine/skill/review.js');
  const { listSkills } = await import('../../../engine/import/search.js');
  const { readSources } = await import('../skill-sources.js');
  const { openWorkingTree, secretVariables } = await import('../working-tree.js');

  const tree = await openWorkingTree();
  const sources = await readSources(options.from, tree);
  const holders = sources.filter(({ files }) => listSkills(files).some(({ name }) => name === wanted));
  if (holders.length > 1) throw new UsageError(`${holders.length} sources have "${wanted}". Choose one with --from.`);
  const { source, commit, files: theirs } = holders[0] ?? sources[0] ?? { files: new Map() };
  const { skill, files } = copySkill(theirs, wanted, tree.files, options.name);

  const findings = reviewSafety(undefined, skill, { draft: true });
  const review = [`${skill.name} works on ${printable(skill.contract.url)}.`, ...findings.map(findingLine)];
  const blocked = findings.some(({ level }) => level === 'block');
  const added = !blocked && (findings.length === 0 || (await accepts(review, options)));
  if (added) await writeFiles(tree.root, files);

  const outcome = added ? 'added' : blocked ? 'blocked' : 'needs-human';
  const next = skill.playbook.steps.length > 0 ? `belay verify ${skill.name}` : `belay learn ${skill.name}`;
  const verdict = {
    added: `Added skills/${skill.name}, uncommitted. Next: ${next}`,
    blocked: 'The safety review blocks it. Nothing was written.',
    'needs-human': 'Nothing was written. If you accept these, run it again with --yes.',
  }[outcome];
  const document = { outcome, skill: skill.name, source, commit, findings, secrets: secretVariables(skill) };
  print(options, document, [...review, verdict], added ? EXIT.ok : EXIT.failed);
}

export function register(program: Command): void {
  program
    .command('add')
    .description('copy a skill from another git repository, after a safety review')
    .argument('<skill>', 'its name there')
    .option('--from <repository>', 'a git URL or path; by default, the sources of belay.yaml')
    .option('--name <name>', 'its name here')
    .option('--yes', 'accept what the review flags; what it blocks is never added')
    .addHelpText(
      'after',
      examples(
        'belay add order-status --from ../team-skills',
        "belay add order-status --from '../team-skills#v2' --yes",
      ),
    )
    .action(add);
}
