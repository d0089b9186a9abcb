import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../engine/package-root.js';
import { RECORDED_ORIGIN, startSite } from '../../examples/site/server.mjs';
import { blocksOf, emptyFolder, runShell } from './shell.js';

/** Installing has its own test. The rest wait for a person or a model, or run until they are stopped. */
const NOT_RUN = /^(npm |cd |export |git clone|belay (up|worker|mcp|record|login|learn)\b)/;

it("the README's commands for your own site make a skill that runs", async () => {
  const site = await startSite();
  onTestFinished(site.close);
  const folder = emptyFolder();
  const recording = readFileSync(packagePath('examples/site/recordings/quote.json'), 'utf8');
  writeFileSync(join(folder, 'recording.json'), recording.replaceAll(RECORDED_ORIGIN, site.url));

  const commands = blocksOf('README.md', 'sh')
    .filter((block) => /belay (init|import)/.test(block))
    .flatMap((block) => block.replaceAll('npx belay', 'belay').split('\n'))
    .filter((line) => !NOT_RUN.test(line));
  const printed = await runShell(['belay() { node "$BELAY_MAIN" "$@"; }', ...commands].join('\n'), folder, {
    BELAY_MAIN: packagePath('dist/interfaces/cli/main.js'),
  });
  expect(printed).toMatch(/Imported skills\/.*verified.*^passed /ms);
});
