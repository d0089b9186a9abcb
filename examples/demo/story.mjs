// The demo's stages. Each does what a user would: it types commands, commits, and reads the HTTP API.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RECORDED_ORIGIN } from '../site/server.mjs';

const BROKEN = 'shipping-quote';
const ORDERS = 'book-collection';
const SKILLS = [
  {
    name: BROKEN,
    recording: 'quote',
    goal: 'Get the price of sending a parcel',
    output: 'total=#total',
    cron: '*/5 * * * * *',
  },
  {
    name: 'track-parcel',
    recording: 'track',
    goal: 'Find out where a parcel is',
    output: 'status=#status',
    cron: '*/15 * * * * *',
  },
  { name: ORDERS, recording: 'book', goal: 'Order a courier to an address', cron: '7,22,37,52 * * * * *' },
];

/** The defaults suit a fleet, and are minutes long. */
const SETTINGS = `version: 1
project: larkspur-demo
durations: { jitter: 0s, sync: 5s, review: 1s }
`;
/** Far more than a stage needs, so that only a real fault ends the demo on a slow machine. */
const STAGE_LIMIT_MS = 180_000;

async function importSkill({ workspace, site, note }, { name, recording, goal, output, cron }) {
  const file = join(workspace.root, `${recording}.json`);
  const recorded = readFileSync(new URL(`../site/recordings/${recording}.json`, import.meta.url), 'utf8');
  writeFileSync(file, recorded.replaceAll(RECORDED_ORIGIN, site.url));
  const imported = await workspace.run(
    'import',
    file,
    '--name',
    name,
    '--goal',
    goal,
    ...(output ? ['--output', output] : []),
  );
  rmSync(file);
  appendFileSync(join(workspace.root, 'skills', name, 'contract.yaml'), `schedule:\n  cron: "${cron}"\n`);
  note(`belay import ${recording}.json --name ${name}: ${imported.steps} steps`);
}

/** Asks the API until one of a skill's records is the one waited for. */
async function awaitRecord({ dashboard, signal }, kind, what, isIt, skill = BROKEN) {
  for (const deadline = Date.now() + STAGE_LIMIT_MS; Date.now() < deadline; await sleep(250, undefined, { signal })) {
    const response = await fetch(`${dashboard}/api/${kind}?skill=${skill}&limit=10`, { signal });
    if (!response.ok) throw new Error(`The API answered ${response.status}: ${await response.text()}`);
    const record = (await response.json()).find(isIt);
    if (record) return record;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

function requirePass({ outcome, failure, output, durationMs, modelCalls = 0 }) {
  if (outcome !== 'passed') throw new Error(`The sample's outcome is "${outcome}": ${failure?.message}`);
  return `total = ${output.total}, in ${(durationMs / 1000).toFixed(1)} s, with ${modelCalls} model calls`;
}

export const STAGES = {
  async 'Import three Chrome Recorder files as skills, and give each a schedule'(demo) {
    const { workspace, site, note } = demo;
    note(`The example site: ${site.url}`);
    await workspace.run('init');
    writeFileSync(join(workspace.root, 'belay.yaml'), SETTINGS);
    await Promise.all(SKILLS.map((skill) => importSkill(demo, skill)));
    await workspace.run('lint', '--fix');
    workspace.git('add', '--all');
    workspace.git('commit', '--message', 'Add three skills');
  },

  async 'Start Temporal, a worker and the dashboard'(demo) {
    const { dashboard, temporalUi } = await demo.workspace.start(['up', '--port', demo.port], demo.fail);
    Object.assign(demo, { dashboard, temporalUi });
    demo.note(`belay up: ${dashboard}`);
  },

  async 'A scheduled sample passes'(demo) {
    demo.note(requirePass(await awaitRecord(demo, 'runs', 'the first sample', ({ kind }) => kind === 'sample')));
  },

  async 'The site is redesigned, and the next sample fails'(demo) {
    demo.site.redesign();
    demo.note('The quote page has new labels, a new layout and a consent banner.');
    const { failure } = await awaitRecord(demo, 'runs', 'a sample to fail', ({ outcome }) => outcome === 'failed');
    demo.note(failure.message);
  },

  async 'The heal finds a fix, proves it and proposes it'(demo) {
    const heal = await awaitRecord(demo, 'heals', 'the heal', ({ status }) => status !== 'healing');
    if (heal.status !== 'proposed') throw new Error(`The heal ended as "${heal.status}": ${heal.reason}`);
    const { cause, rung, proof, published } = heal;
    demo.heal = heal;
    demo.note(
      `Cause: ${cause}. Fixed by: ${rung}. Passed ${proof.passes} of ${proof.attempts} runs in fresh browsers.`,
    );
    demo.quote(
      'The diff',
      demo.workspace.git('diff', `main...${published.branch}`, '--', `skills/${BROKEN}/playbook.yaml`),
    );
    demo.quote("The pull request's text", readFileSync(published.url, 'utf8'));
  },

  async 'The fix is merged, and the next sample passes'(demo) {
    const { workspace, heal, note } = demo;
    workspace.git('merge', '--no-edit', heal.published.branch);
    note(`git merge ${heal.published.branch}`);
    const merged = workspace.git('rev-parse', 'HEAD');
    note(requirePass(await awaitRecord(demo, 'runs', 'a sample of the fix', ({ commit }) => commit === merged)));
    await awaitRecord(demo, 'heals', 'the heal to end', ({ id, status }) => id === heal.id && status === 'merged');
  },

  async 'The skill that orders was sampled too, and ordered nothing'(demo) {
    const { outcome, withheld } = await awaitRecord(demo, 'runs', `a sample of ${ORDERS}`, Boolean, ORDERS);
    const placed = demo.site.orders.length;
    if (outcome !== 'withheld' || placed > 0) throw new Error(`Its outcome is "${outcome}", with ${placed} orders.`);
    demo.note(`Its samples stop before the effect "${withheld.effect}". The site has had no order.`);
  },
};
