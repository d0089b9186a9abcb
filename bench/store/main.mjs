// Times what `belay status` and the dashboard ask of the store, with 1,000 skills and 100,000 runs.
// Usage: node bench/store/main.mjs [postgres://… of an empty database]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { blankReport } from '../../dist/engine/replay/judgement.js';
import { openStore } from '../../dist/engine/store/store.js';

const [SKILLS, RUNS_EACH, ROUNDS] = [1000, 100, 9];
/** A quarter of the two seconds that `belay status` may take in all. */
const SUMMARY_LIMIT_MS = 500;

const steps = Array.from({ length: 6 }, (_, n) => ({
  id: `step-${n}`,
  intent: 'Fill in the form',
  action: 'fill',
  status: 'ok',
  durationMs: 40,
}));
const runOf = (skill, n) => ({
  ...blankReport('ui'),
  id: `${skill}/${n}`,
  skill,
  site: 'shop',
  kind: n % 2 ? 'sample' : 'run',
  commit: 'c'.repeat(40),
  production: true,
  inputs: { n },
  outcome: n % 17 ? 'passed' : 'failed',
  steps,
  startedAt: Date.now() - (RUNS_EACH - n) * 60_000,
  durationMs: 500,
});

const stateDir = mkdtempSync(join(tmpdir(), 'belay-bench-'));
const store = await openStore({ stateDir, database: process.argv[2] });

async function time(name, work) {
  const times = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const start = performance.now();
    await work(round);
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
  console.log(`${name.padEnd(32)}${median.toFixed(1).padStart(8)} ms`);
  return median;
}

try {
  for (let index = 0; index < SKILLS; index += 1) {
    const skill = `skill-${index}`;
    await store.runs.put(Array.from({ length: RUNS_EACH }, (_, n) => runOf(skill, n)));
    await store.heals.put({ id: skill, skill, site: 'shop', status: 'merged', startedAt: index, tried: [] });
  }
  const summary = await time("Every skill's summary", () => store.summaries());
  await time("One skill's last 50 runs", () => store.runs.list({ skill: 'skill-500' }));
  await time('The last 50 runs of all', () => store.runs.list());
  await time('Counts by kind and outcome', () => store.runs.counts());
  await time('Storing one run', (round) => store.runs.put([runOf('skill-1', RUNS_EACH + round)]));
  const complete = (await store.summaries()).size === SKILLS;
  process.exitCode = complete && summary <= SUMMARY_LIMIT_MS ? 0 : 1;
} finally {
  await store.close();
  rmSync(stateDir, { recursive: true });
}
