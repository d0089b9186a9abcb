import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../engine/package-root.js';
import { freePort } from '../../worker/embedded-server.js';
import { blocksOf, emptyFolder, INSTALL_LIMIT_MS, runShell } from './shell.js';

const FROM_GIT = '"git+file://$BELAY"';
const STORY =
  /Imported skills\/quote.*passed quote.*failed quote.*It failed with 1.*proposed quote.*\n\+ .*passed quote/s;

/** Word for word, but on a free port. */
async function firstSkillPage(): Promise<string> {
  return blocksOf('docs/first-skill.md', 'sh')
    .join('\n')
    .replaceAll('4600', String(await freePort()));
}

/** Packs a copy, because packing builds again, and other tests are running from this dist/. */
async function pack(): Promise<string> {
  const copy = emptyFolder();
  cpSync(packagePath(), copy, {
    recursive: true,
    filter: (path) => !['node_modules', '.git'].includes(basename(path)),
  });
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(copy, 'package.json'), 'utf8'));
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
  await runShell('npm pack', copy);
  return join(copy, readdirSync(copy).find((name) => name.endsWith('.tgz')) ?? '');
}

describe.concurrent('in an empty folder, the first-skill page imports, runs and heals a skill', {
  timeout: INSTALL_LIMIT_MS,
}, () => {
  // The other test takes the same files through the heal.
  it('up to its first run with the packed package, whose library loads too', async () => {
    const page = (await firstSkillPage())
      .replace(FROM_GIT, await pack())
      .replace(/(^belay run .*)[\s\S]*/m, '$1\nkill $SITE');
    const library = `node --input-type=module -e "console.log('connect is a', typeof (await import('belay-skills')).connect)"`;
    const printed = await runShell(`${page}\n${library}`, emptyFolder());
    expect(printed).toMatch(/Imported skills\/quote.*passed quote/s);
    expect(printed).toContain('connect is a function');
  });

  // This installs the last commit, not the working tree.
  it.skipIf(!existsSync(packagePath('.git')))('as it is written, from a git URL', async () => {
    expect(await runShell(await firstSkillPage(), emptyFolder(), { BELAY: packagePath() })).toMatch(STORY);
  });
});
