// Scores the engine by the oracles and rules of score.mjs, without the command line, git and Temporal, and says what
// each miss tried. Build first.
// Usage: node in-process.mjs [--jobs N] [--skills FOLDER] [case or app ...]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { BrowserPool } from '../../dist/engine/browser/pool.js';
import { adopt } from '../../dist/engine/import/adopt.js';
import { convertRecording } from '../../dist/engine/import/convert.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { resolveInputs } from '../../dist/engine/skill/inputs.js';
import { findBrowser } from '../../dist/worker/find-browser.js';
import { heal } from '../heal.mjs';
import { loadCases, serve } from './serve.mjs';

const RECORDED_ORIGIN = 'http://127.0.0.1:4400';

const { values, positionals: names } = parseArgs({
  allowPositionals: true,
  options: { jobs: { type: 'string', default: '2' }, skills: { type: 'string' } },
});
const waiting = loadCases().filter(({ id, app }) => !names.length || names.includes(id) || names.includes(app));
const pool = new BrowserPool({ executablePath: await findBrowser({ env: process.env }) });
const browserEnv = { pool, env: {}, root: mkdtempSync(join(tmpdir(), 'belay-drift-')) };
const fold = (text) => String(text).replace(/\s+/g, ' ').trim().toLowerCase();

function keep(name, skill) {
  if (!values.skills) return;
  mkdirSync(values.skills, { recursive: true });
  writeFileSync(join(values.skills, `${name}.json`), JSON.stringify(skill, null, 2));
}

async function score({ id, kind, goal, recording, result }, { origin, watch }) {
  const site = (method, path, body) => fetch(origin + path, { method, body });

  async function run(skill) {
    const inputs = resolveInputs(skill.contract, {});
    await site('DELETE', '/__done');
    watch(true);
    const { outcome, output, failure } = await replay(browserEnv, skill, { inputs, effects: { mode: 'stop' } });
    watch(false);
    const done = await (await site('GET', '/__done')).json();
    const readRight = [result.text, result.textNew ?? result.text].map(fold).includes(fold(output.result));
    const passed = outcome === 'passed';
    return {
      inputs,
      failure,
      passed,
      right: passed && readRight && done.includes(id) && !done.includes(`${id}.lookalike`),
    };
  }

  await site('POST', '/__version', 'old');
  const text = JSON.stringify(recording).replaceAll(RECORDED_ORIGIN, origin);
  const options = { name: id, goal, outputs: { result: result.selectorOld }, sandbox: true };
  const { skill, message } = await adopt(browserEnv, convertRecording(`${id}.json`, text, options)).catch(
    (error) => error,
  );
  if (!skill) return { verdict: 'not imported', tried: [message] };
  keep(id, skill);
  const old = await run(skill);
  if (!old.right)
    return { verdict: 'not imported', tried: [old.failure?.message ?? 'It passes without doing the task.'] };

  await site('POST', '/__version', 'new');
  const first = await run(skill);
  if (first.passed) return { verdict: first.right ? 'survived' : 'false pass' };
  const tried = [first.failure?.message];
  const { candidate, cause, detail } = await heal(browserEnv, skill, first, (attempt) => tried.push(attempt));
  if (!candidate && kind === 'removed') return { verdict: 'refused' };
  if (!candidate)
    return { verdict: 'gave up', tried: [...tried, cause === 'no fix found' ? cause : `${cause}: ${detail}`] };
  keep(`${id}.fixed`, candidate);
  if (kind === 'removed') return { verdict: 'wrong fix' };
  const fixed = await run(candidate);
  if (fixed.right) return { verdict: 'healed' };
  return { verdict: 'wrong fix', tried: [fixed.failure?.message ?? 'It passes without doing the task.'] };
}

const counts = {};
async function work() {
  const server = await serve({ port: 0, version: 'old' });
  server.watch(false);
  for (let entry = waiting.shift(); entry; entry = waiting.shift()) {
    const { verdict, tried = [] } = await score(entry, server);
    counts[entry.kind] = { ...counts[entry.kind], [verdict]: (counts[entry.kind]?.[verdict] ?? 0) + 1 };
    console.log([`${entry.id.padEnd(32)} ${entry.kind.padEnd(10)} ${verdict}`, ...tried].join('\n    '));
  }
  server.close();
}

await Promise.all(Array.from({ length: Number(values.jobs) }, work));
await pool.close();
rmSync(browserEnv.root, { recursive: true });
console.table(counts);
const isWrong = (verdicts) => ['wrong fix', 'false pass', 'not imported'].some((verdict) => verdict in verdicts);
process.exitCode = Object.values(counts).some(isWrong) ? 1 : 0;
