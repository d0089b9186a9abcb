import type { Command } from 'commander';
import { examples } from '../options.js';
import { print, table } from '../output.js';
import { printable } from '../problems.js';

async function search(words: string[], options: { from?: string; json?: boolean }): Promise<void> {
  const { listSkills, searchSkills } = await import('../../../engine/import/search.js');
  const { readSources } = await import('../skill-sources.js');
  const { openWorkingTree } = await import('../working-tree.js');

  const sources = await readSources(options.from, await openWorkingTree());
  const listings = sources.flatMap(({ source, files }) => listSkills(files).map((listing) => ({ ...listing, source })));
  const skills = searchSkills(listings, words.join(' '));
  const rows = skills.map(({ name, url, goal, effects, prose, source }) => {
    const note = prose ? 'notes only' : effects.length > 0 ? 'has effects' : '';
    return [name, url, goal.slice(0, 80), note, sources.length > 1 ? source : ''].map(printable);
  });
  print(options, { skills }, skills.length > 0 ? table(rows) : `None of the ${listings.length} skills there matches.`);
}

export function register(program: Command): void {
  program
    .command('search')
    .description('find skills in other git repositories')
    .argument('[words...]', 'words of the name, goal or address; with none, every skill')
    .option('--from <repository>', 'a git URL or path; by default, the sources of belay.yaml')
    .addHelpText('after', examples('belay search invoice', 'belay search --from ../team-skills'))
    .action(search);
}
