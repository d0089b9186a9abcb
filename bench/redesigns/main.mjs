// The benchmark of generated redesigns. See --help.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { positive } from '../options.mjs';
import { generateCase } from './cases.mjs';
import { describeResult, describeSummary, summarise } from './report.mjs';
import { serveSite } from './web/server.mjs';

const program = new Command('npm run bench:redesigns --')
  .description('Redesigns small sites at random, and checks that Belay heals what can be healed and refuses the rest.')
  .option('--seed <n>', 'which set of cases', positive, 1)
  .option('--count <n>', 'how many cases the set has', positive, 300)
  .option('--only <list>', 'case numbers, sites or kinds of change, with commas; "stock+decoy" needs both')
  .option('--jobs <n>', 'how many cases run at once', positive, 2)
  .option('--report <file>', 'also write every result, with the steps of each fix, as JSON')
  .option('--serve', 'run nothing: describe the chosen cases, and serve them to be looked at')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
const options = program.parse().opts();

function isChosen({ number, site, kind, healable }) {
  const names = [String(number), site.name, kind, healable ? 'healable' : 'unhealable'];
  return options.only?.split(',').some((choice) => choice.split('+').every((name) => names.includes(name))) ?? true;
}

async function serve(cases) {
  for (const { number, site, story } of cases) {
    const { origin } = await serveSite(site);
    console.log(`#${number} ${origin}${site.moved?.from ?? site.screens[0].path}  ${story.join('; ')}`);
  }
}

async function run(cases) {
  const { BrowserPool } = await import('../../dist/engine/browser/pool.js');
  const { findBrowser } = await import('../../dist/worker/find-browser.js');
  const { importSite, tryCase } = await import('./trial.mjs');
  const pool = new BrowserPool({ executablePath: await findBrowser({ env: process.env }) });
  const browserEnv = { pool, env: {}, root: mkdtempSync(join(tmpdir(), 'belay-redesigns-')) };
  const imports = new Map();
  const waiting = [...cases];
  const results = [];

  async function work() {
    const bench = { browserEnv, server: await serveSite() };
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const { name } = next.site;
      if (!imports.has(name)) imports.set(name, importSite(bench, name));
      const outcome = await imports
        .get(name)
        .then((imported) => tryCase(bench, imported, next))
        .catch((error) => ({ verdict: 'error', cause: 'Belay threw', detail: error.stack }));
      results.push({ ...next, site: name, ...outcome });
      console.log(describeResult(results.at(-1)));
    }
    await bench.server.close();
  }

  await Promise.all(Array.from({ length: options.jobs }, work));
  await pool.close();
  rmSync(browserEnv.root, { recursive: true });
  results.sort((a, b) => a.number - b.number);
  const summary = summarise(results);
  console.log(`\nSeed ${options.seed}\n\n${describeSummary(results)}`);
  if (options.report)
    writeFileSync(options.report, JSON.stringify({ seed: options.seed, ...summary, results }, null, 2));
  process.exitCode = summary.passed ? 0 : 1;
}

const cases = Array.from({ length: options.count }, (_, index) => generateCase(options.seed, index + 1)).filter(
  isChosen,
);
if (cases.length === 0) program.error(`No case matches "${options.only}".`);
await (options.serve ? serve(cases) : run(cases));
