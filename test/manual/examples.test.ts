import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../engine/package-root.js';
import { lintCatalog } from '../../interfaces/cli/working-tree.js';
import { blocksOf } from './shell.js';

const PAGES = [
  'README.md',
  ...readdirSync(packagePath('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const modules = await Promise.all(
  readdirSync(packagePath('interfaces/cli/commands')).map(
    (name) => import(packagePath('interfaces/cli/commands', name)),
  ),
);

/** The real commands and options, with nothing behind them. */
function parser(): Command {
  const program = new Command('belay').exitOverride().configureOutput({ writeOut: () => {}, writeErr: () => {} });
  for (const { register } of modules) register(program);
  const disarm = (command: Command): void => {
    if (!command.options.some(({ long }) => long === '--json')) command.option('--json');
    command.action(() => {}).commands.forEach(disarm);
  };
  program.commands.forEach(disarm);
  return program;
}

function refusals(text: string): string[] {
  const lines = [...text.replaceAll('\\\n', ' ').matchAll(/^[ \t]*(?:\$ )?(?:[A-Z_]+=\S+ )*(?:npx )?belay (.*)$/gm)];
  return lines.flatMap(([line, rest = '']) => {
    const words = rest.match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g) ?? [];
    const end = words.findIndex((word) => /^([|&>;]|#)/.test(word));
    const args = (end < 0 ? words : words.slice(0, end)).map((word) => word.replace(/['"]/g, ''));
    try {
      parser().parse(args, { from: 'user' });
      return [];
    } catch (error) {
      return args.includes('--help') ? [] : [`${line.trim()}: ${(error as Error).message}`];
    }
  });
}

describe('the manual', () => {
  it('would be caught showing a command that does not parse', () => {
    expect(refusals('belay lint --fix\nbelay lint --mend\nbelay lnit')).toHaveLength(2);
  });

  it.each(PAGES)('shows only real commands and options, and links only to files that exist, in %s', (page) => {
    expect(refusals(blocksOf(page, 'sh').join('\n'))).toEqual([]);
    const prose = readFileSync(packagePath(page), 'utf8').replace(/^```.*?^```/gms, '');
    const links = prose.match(/(?<=\]\()(?![a-z]+:)[^)#]+/g) ?? [];
    expect(links.filter((link) => !existsSync(packagePath(dirname(page), link)))).toEqual([]);
  });

  it("gives every command's help examples that parse", () => {
    for (const command of parser().commands) {
      let help = '';
      const writeOut = (text: string): void => {
        help += text;
      };
      command.configureOutput({ writeOut }).outputHelp();
      const examples = help.split('\n').filter((line) => line.startsWith('  $ '));
      expect(examples.length, command.name()).toBeGreaterThan(0);
      expect(refusals(examples.join('\n'))).toEqual([]);
    }
  });

  it('shows a contract and a playbook that lint', () => {
    const [contract = '', playbook = ''] = blocksOf('docs/file-formats.md', 'yaml');
    const files = new Map([
      ['skills/book/contract.yaml', contract],
      ['skills/book/playbook.yaml', playbook],
    ]);
    expect(lintCatalog(files, [])).toMatchObject({ skills: [{ name: 'book' }], problems: [] });
  });
});
