// The benchmark of the verifier. See --help.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { BrowserPool } from '../../dist/engine/browser/pool.js';
import { findBrowser } from '../../dist/worker/find-browser.js';
import { positive } from '../options.mjs';
import { randomFrom } from '../redesigns/random.mjs';
import { applicationSubjects } from './applications.mjs';
import { generatedSubjects } from './generated.mjs';
import { describeMiss, summarise } from './report.mjs';
import { trySubject } from './trial.mjs';

const program = new Command('npm run bench:mutations --')
  .description("Gives the verifier wrong fixes and right ones, and compares its verdicts with each site's own oracle.")
  .option('--seed <n>', 'which redesigns and edits', positive, 1)
  .option('--only <list>', 'sites, applications or tasks, with commas. The number of wrong fixes is then no target')
  .option('--jobs <n>', 'how many skills are worked on at once', positive, 4)
  .option('--report <file>', 'also write every fix, with its steps, label and verdict, as JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
const { seed, only, jobs, report } = program.parse().opts();

const pool = new BrowserPool({ executablePath: await findBrowser({ env: process.env }) });
const browserEnv = { pool, env: {}, root: mkdtempSync(join(tmpdir(), 'belay-mutations-')) };
const waiting = [
  ...(await applicationSubjects(browserEnv, randomFrom(seed))),
  ...generatedSubjects(browserEnv, randomFrom(seed)),
]
  .map((subject, number) => ({ ...subject, number }))
  .filter(({ name }) => only?.split(',').some((word) => name.split(', ').includes(word)) ?? true);
if (waiting.length === 0) program.error(`Nothing matches "${only}".`);

const results = [];
async function work() {
  for (let next = waiting.shift(); next; next = waiting.shift()) {
    const { name, isReal = false, number } = next;
    const note = (result) => {
      results.push({ name, isReal, ...result });
      const miss = describeMiss(results.at(-1));
      if (miss) console.log(miss);
    };
    await next
      .visit((subject) => trySubject(subject, randomFrom(seed, number), note))
      .catch((error) => note({ error: error.stack }));
    console.error(`${name}: done, with ${results.length} fixes judged and ${waiting.length} skills to go`);
  }
}
await Promise.all(Array.from({ length: jobs }, work));
await pool.close();
rmSync(browserEnv.root, { recursive: true });

const { text, passed } = summarise(results, { isWhole: !only });
console.log(`\nSeed ${seed}\n\n${text}`);
if (report) writeFileSync(report, JSON.stringify({ seed, results }, null, 2));
process.exitCode = passed ? 0 : 1;
