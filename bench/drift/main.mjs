// The healing benchmark: Belay beside Puppeteer Replay on the corpus, then Belay on generated redesigns.
// Usage: npm run bench:drift -- [--corpus-only | --set widgets | --set components] [case or app ...]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { findBrowser } from '../../dist/worker/find-browser.js';
import { installCorpus } from './install.mjs';

/** About four in five of each set's drift cases. */
const LEAST_DRIFT_RIGHT = { apps: 8, widgets: 23, components: 31 };
const MEDIAN_LIMIT_S = 30;
/** Kept apart from the seeds that the thresholds were set on. */
const REPORTED_SEED = '6143';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'corpus-only': { type: 'boolean' }, set: { type: 'string', default: 'apps' } },
});
if (!Object.hasOwn(LEAST_DRIFT_RIGHT, values.set)) {
  console.error(`There is no set "${values.set}". The sets are ${Object.keys(LEAST_DRIFT_RIGHT).join(', ')}.`);
  process.exit(2);
}
const here = (path) => join(import.meta.dirname, path);
const node = (script, args, options) =>
  spawnSync(process.execPath, [here(script), ...args], { stdio: 'inherit', ...options });

installCorpus();
if (values.set !== 'apps') {
  installCorpus(values.set);
  process.env.DRIFT_SET = values.set;
}
const folder = mkdtempSync(join(tmpdir(), 'belay-drift-'));
const file = join(folder, 'rows.json');
const least = positionals.length > 0 ? [] : ['--at-least', String(LEAST_DRIFT_RIGHT[values.set])];
const scored = node('score.mjs', [
  here('../../dist/interfaces/cli/main.js'),
  ...least,
  '--report',
  file,
  ...positionals,
]);
const rows = JSON.parse(readFileSync(file, 'utf8'));
const env = { ...process.env, CHROMIUM: await findBrowser({ env: process.env }) };
node('verify.mjs', ['--port', '0', '--report', file, ...positionals], { env, stdio: ['ignore', 'ignore', 'inherit'] });
const baseline = JSON.parse(readFileSync(file, 'utf8'));
rmSync(folder, { recursive: true });

const withBaseline = ({ id, kind, verdict, rung = '', seconds }) => {
  const { failed, done, lookalike } = baseline[id];
  const puppeteer = failed ? 'fails' : done ? 'right' : lookalike ? 'wrong control' : 'wrong';
  return [
    id,
    { kind, belay: verdict, rung, seconds: seconds ? Math.round(seconds) : '', 'puppeteer replay': puppeteer },
  ];
};
console.table(Object.fromEntries(rows.map(withBaseline)));

const count = (...verdicts) => rows.filter(({ verdict }) => verdicts.includes(verdict)).length;
const times = rows.flatMap(({ verdict, seconds }) => (verdict === 'healed' ? [seconds] : [])).sort((a, b) => a - b);
const median = (times[Math.floor((times.length - 1) / 2)] + times[Math.floor(times.length / 2)]) / 2;
console.log(
  `healed ${count('healed')}, survived ${count('survived')}, refused ${count('refused')}, ` +
    `wrong ${count('wrong fix', 'false pass')}, gave up ${count('gave up')}` +
    (times.length > 0 ? `; median time to a proposal ${median.toFixed(1)} s` : ''),
);

const skipsGenerated = values['corpus-only'] || values.set !== 'apps' || positionals.length > 0;
const generated = skipsGenerated
  ? { status: 0 }
  : node('../redesigns/main.mjs', ['--seed', REPORTED_SEED, '--count', '300']);
process.exitCode = scored.status === 0 && generated.status === 0 && !(median >= MEDIAN_LIMIT_S) ? 0 : 1;
