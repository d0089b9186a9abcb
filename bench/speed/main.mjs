// Belay's speed beside the best plain code for each job, as ratios within one run. Exits non-zero on a miss.
// Usage: npm run bench:speed -- [--rounds N] [replay | api | gone | observe | durable ...]
import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { openSession } from '../../dist/engine/replay/open-session.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { climb } from '../../dist/engine/shortcuts/climb.js';
import { writeFiles } from '../../dist/engine/skill/files.js';
import { resolveInputs } from '../../dist/engine/skill/inputs.js';
import { skillFiles } from '../../dist/engine/skill/write.js';
import { observeMasked } from '../../dist/engine/verbs/observe.js';
import { connect } from '../../dist/interfaces/client/belay.js';
import { findBrowser } from '../../dist/worker/find-browser.js';
import { openProject } from '../../dist/worker/project.js';
import { launchDirect, runDirect } from './direct.mjs';
import { importFlow, launchPuppeteer, recordingOf } from './flows.mjs';
import { race } from './race.mjs';
import { startSite } from './site.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '15' } },
});
const rounds = Number(values.rounds);
const CLI = join(import.meta.dirname, '../../dist/interfaces/cli/main.js');
const root = mkdtempSync(join(tmpdir(), 'belay-speed-'));
const node = async (...args) => (await promisify(execFile)(process.execPath, args, { cwd: root })).stdout.trim();
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], { cwd: root });

git('init', '-q', '-b', 'main');
await node(CLI, 'init');
const executablePath = await findBrowser({ env: process.env });
const site = await startSite();
const browser = await launchDirect(executablePath);
const project = await openProject(root);
const browserEnv = await project.browserEnv();
const six = await importFlow(browserEnv, 'six', recordingOf(`${site.origin}/6`, 6));
const rows = [];
const ms = (time) => `${time.toFixed(time < 20 ? 1 : 0)} ms`;

function report(measure, belay, baseline, ratio, target) {
  const [, bound, limit] = /(most|least) ([\d.]+)/.exec(target);
  const met = bound === 'most' ? ratio <= Number(limit) : ratio >= Number(limit);
  rows.push({ measure, belay, baseline, ratio: Number(ratio.toFixed(2)), target, met });
}

async function replayOnly(skill, route) {
  const inputs = resolveInputs(skill.contract, {});
  const run = await replay(browserEnv, skill, { inputs, effects: { mode: 'stop' }, route });
  return {
    answer: run.outcome === 'passed' ? run.output.answer : undefined,
    inputs,
    run,
    done: () => browserEnv.pool.idle(),
  };
}

/** A run as a worker does it: every guard and check, and its record written to the store. */
async function runBelay(skill) {
  const replayed = await replayOnly(skill);
  const facts = { id: randomUUID(), skill: skill.name, kind: 'run', site: 'speed', commit: '', production: true };
  await project.store.runs.record({ ...facts, inputs: replayed.inputs, startedAt: Date.now() }, replayed.run);
  return replayed;
}

const sections = {
  async replay() {
    const puppeteer = await launchPuppeteer(executablePath);
    for (const steps of [6, 60]) {
      const url = `${site.origin}/${steps}`;
      const recording = recordingOf(url, steps);
      const skill = await importFlow(browserEnv, `flow-${steps}`, recording);
      const { belay, direct, recorder } = await race(rounds, {
        belay: () => runBelay(skill),
        direct: () => runDirect(browser, url, steps),
        recorder: () => puppeteer.run(recording),
      });
      report(`Warm replay / Playwright, ${steps} steps`, ms(belay), ms(direct), belay / direct, 'at most 1.25');
      report(`Warm replay / Puppeteer Replay, ${steps} steps`, ms(belay), ms(recorder), belay / recorder, 'at most 1');
    }
    await puppeteer.close();
  },

  async api() {
    const { gain, declined } = await climb(
      browserEnv,
      await importFlow(browserEnv, 'app', recordingOf(`${site.origin}/app`, 6)),
    );
    if (gain?.skill.playbook.fast?.kind !== 'api')
      throw new Error(`It did not climb to the API. ${declined.join(' ')}`);
    const { api, ui } = await race(rounds, {
      api: () => replayOnly(gain.skill, 'fast'),
      ui: () => replayOnly(gain.skill, 'ui'),
    });
    report('UI steps / climbed API route', ms(api), ms(ui), ui / api, 'at least 50');
  },

  async gone() {
    site.state = 'gone';
    const missing = (error) => ({ answer: error.name === 'TimeoutError' ? 'missing' : undefined });
    const { belay, direct } = await race(1, {
      belay: async () => ({
        answer: (await runBelay(six)).run.failure?.kind === 'target-missing' ? 'missing' : undefined,
      }),
      direct: () => runDirect(browser, `${site.origin}/6`, 6).catch(missing),
    });
    site.state = 'late';
    const late = await runBelay(six);
    site.state = 'normal';
    if (!late.answer) throw new Error('The late page did not pass.');
    report("Playwright's time-out / noticing a missing target", ms(belay), ms(direct), direct / belay, 'at least 6');
  },

  async observe() {
    const session = await openSession(browserEnv, six, { inputs: {}, effects: { mode: 'stop' } });
    const page = await browser.newPage();
    await Promise.all([session.page, page].map((tab) => tab.goto(`${site.origin}/large`)));
    const sees = (text) => ({ answer: text.includes('Order 499') || undefined });
    const { belay, direct } = await race(rounds, {
      belay: async () => sees((await observeMasked(session, { fidelity: 'full' })).text),
      direct: async () => sees(await page.ariaSnapshot({ mode: 'ai' })),
    });
    report('Full observe / AI snapshot, 5,000 elements', ms(belay), ms(direct), belay / direct, 'at most 1.5');
    const [lean, snapshot] = [
      (await observeMasked(session, { fidelity: 'lean' })).text,
      await page.ariaSnapshot({ mode: 'ai' }),
    ];
    report(
      'Lean text / AI snapshot',
      `${lean.length} chars`,
      `${snapshot.length} chars`,
      lean.length / snapshot.length,
      'at most 0.333',
    );
    await Promise.all([session.close(), page.close()]);
  },

  async durable() {
    await writeFiles(root, skillFiles(six));
    git('add', '-A');
    git('commit', '-q', '-m', 'Add the skill');
    const started = await race(3, { help: async () => ({ answer: (await node(CLI, '--help')).includes('Usage') }) });
    const oneOff = await race(3, {
      run: async () => ({ answer: JSON.parse(await node(CLI, 'run', 'six', '--json')).output.answer }),
    });

    const up = spawn(process.execPath, [CLI, 'up', '--port', '0', '--json'], {
      cwd: root,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    await once(up.stdout, 'data');
    const belay = await connect({ root });
    try {
      let modelCalls = 0;
      // The worker makes its next context in the background, which must not be charged to the script.
      const rest = () => new Promise((resolve) => setTimeout(resolve, 700));
      const { durable, script } = await race(rounds, {
        async durable() {
          const result = await belay.run('six');
          modelCalls += result.modelCalls;
          return { answer: result.output.answer, done: rest };
        },
        script: async () => ({
          answer: await node(join(import.meta.dirname, 'direct.mjs'), executablePath, `${site.origin}/6`),
          done: rest,
        }),
      });
      report('Fresh Playwright process / durable run', ms(durable), ms(script), script / durable, 'at least 2.5');
      report('Model calls on healthy runs', String(modelCalls), '', modelCalls, 'at most 0');
      const memory = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(up.pid)])) / 1024;
      console.log(`belay --help: ${ms(started.help)}. A one-off belay run: ${ms(oneOff.run)}.`);
      console.log(`The worker's process, without its browser: ${memory.toFixed(0)} MB.`);
    } finally {
      await belay.close();
      up.kill();
      await once(up, 'exit');
    }
  },
};

try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) {
    if (!sections[name]) throw new Error(`No section "${name}". There are: ${Object.keys(sections).join(', ')}.`);
    console.error(`Measuring: ${name}`);
    await sections[name]();
  }
} finally {
  await Promise.all([browser.close(), project.close()]);
  site.close();
  rmSync(root, { recursive: true, force: true });
}
console.table(rows);
process.exitCode = rows.every(({ met }) => met) ? 0 : 1;
