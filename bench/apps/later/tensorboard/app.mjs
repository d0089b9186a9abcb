// TensorBoard over the logs of a few training runs (seed.py). It only shows data, so no task writes.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const exec = promisify(execFile);
const SEED = fileURLToPath(new URL('seed.py', import.meta.url));

export const releases = { old: '1.15.0', new: '2.20.0' };

export async function install({ version, dir }) {
  const needs = version === 'old' ? ['python=3.8', 'numpy<1.23', 'protobuf<3.21'] : ['python=3.11', 'setuptools<81'];
  const packages = [`tensorboard=${releases[version]}`, ...needs];
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', ...packages]);
}

async function api(origin, path, query = {}) {
  const response = await fetch(`${origin}/data/${path}?${new URLSearchParams(query)}`);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}

export async function start({ version, dir, data, port }) {
  const bin = join(dir, 'env', 'bin');
  const options = { cwd: data, env: { HOME: data, TMPDIR: data } };
  await exec(join(bin, 'python'), [SEED, 'logs'], options);
  // The new release is no longer given the archive.
  const [logs, runs] =
    version === 'old'
      ? [['--logdir=current:logs/current,archive:logs/archive'], 6]
      : [['--logdir_spec=current:logs/current', '--load_fast=false'], 4];
  const args = [...logs, '--host=127.0.0.1', `--port=${port}`];
  const child = spawn(join(bin, 'tensorboard'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
    // Images are the last thing in each log.
    const images = await api(`http://127.0.0.1:${port}`, 'plugin/images/tags').catch(() => ({}));
    if (Object.values(images).filter((tags) => tags.samples).length === runs) return { stop };
  }
  await stop();
  throw new Error(`TensorBoard did not start: ${log}`);
}

export const fingerprint = async ({ origin }) => JSON.stringify(await api(origin, 'plugin/scalars/tags'));

const runNamed = async (origin, part) => (await api(origin, 'runs')).find((run) => run.includes(part));
const lastValue = async (origin, run, tag) => (await api(origin, 'plugin/scalars/scalars', { run, tag })).at(-1)[2];
const near = (shown, expected) => Math.abs(Number(shown) - expected) < 0.0005;
const tooltip = (column) => `vz-line-chart-tooltip tbody tr:first-child td:nth-child(${column})`;

async function filterRuns(page, origin, run) {
  await page.goto(origin);
  await page.getByRole('textbox', { name: 'Filter runs (regex)' }).pressSequentially(run);
  await page.waitForTimeout(1000);
}

/** Filters the cards by tag, and returns the run and value of each row in their tables. */
async function filterTags(page, tag) {
  await page.getByRole('combobox', { name: 'Filter tags (regex)' }).fill(tag);
  const rows = page.locator('metrics-filtered-view tb-data-table-content-row');
  await rows.first().waitFor();
  await page.waitForTimeout(1000);
  const cells = (await rows.allInnerTexts()).map((row) => row.trim().split(/\s+/));
  return cells.map(([run, _smoothed, value]) => ({ run, value }));
}

export const tasks = [
  {
    id: 'tensorboard-test-error',
    goal: "Filter the runs by name and read that run's test error from its chart",
    kind: 'drift',
    change: 'It opens on Time Series, whose filters have other names and whose charts have a table of values.',
    outputs: { value: tooltip(4) },
    values: { run: 'dropout' },
    other: { run: 'baseline' },
    check: async ({ origin, values, output }) =>
      near(output.value, await lastValue(origin, await runNamed(origin, values.run), 'test_error')),
    async solve({ page, origin, values }) {
      await filterRuns(page, origin, values.run);
      return { value: (await filterTags(page, 'test_error'))[0].value };
    },
  },
  {
    id: 'tensorboard-find-run',
    goal: 'Filter the runs by a word and read the full name of the run that has it',
    kind: 'drift',
    change: 'It opens on Time Series, where the runs are a table and their filter has another name.',
    outputs: { run: 'tf-multi-checkbox .item-label-container' },
    values: { word: 'replay' },
    other: { word: 'wide' },
    check: async ({ origin, values, output }) => output.run.trim() === (await runNamed(origin, values.word)),
    async solve({ page, origin, values }) {
      await filterRuns(page, origin, values.word);
      return { run: await page.locator('runs-data-table tb-data-table-content-row').innerText() };
    },
  },
  {
    id: 'tensorboard-count-metrics',
    goal: 'Filter the tags and read how many scalar metrics match',
    kind: 'drift',
    change: 'It opens on Time Series, where the tag filter is a combobox and the matches are counted as cards.',
    outputs: { count: 'tf-category-paginated-view .heading .count' },
    values: { filter: 'test_' },
    other: { filter: 'accuracy|loss|recall' },
    async check({ origin, values, output }) {
      const tags = new Set(Object.values(await api(origin, 'plugin/scalars/tags')).flatMap(Object.keys));
      return Number(output.count.match(/\d+/)[0]) === [...tags].filter((tag) => tag.match(values.filter)).length;
    },
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await filterTags(page, values.filter);
      return { count: await page.locator('metrics-filtered-view .group-toolbar').innerText() };
    },
  },
  {
    id: 'tensorboard-best-run',
    goal: "Sort a test metric's runs from the highest value down, and read the first run and its value",
    kind: 'drift',
    change: 'It opens on Time Series, where the settings are in a side pane and the sorting is another control.',
    outputs: { run: tooltip(2), value: tooltip(4) },
    values: { metric: 'test_precision' },
    other: { metric: 'test_error' },
    async check({ origin, values, output }) {
      const runs = await api(origin, 'runs');
      const figures = await Promise.all(runs.map((run) => lastValue(origin, run, values.metric)));
      const highest = Math.max(...figures);
      return output.run.trim() === runs[figures.indexOf(highest)] && near(output.value, highest);
    },
    async solve({ page, origin, values }) {
      await page.goto(origin);
      return (await filterTags(page, values.metric)).sort((a, b) => b.value - a.value)[0];
    },
  },
  {
    id: 'tensorboard-layer-operation',
    goal: 'Open the graph of the run current/wide and read the operation of its layer named edges',
    kind: 'drift',
    change: 'The box that chooses the run has no name on either release, and its generated id changed.',
    outputs: { operation: 'tf-node-info .subtitle' },
    async check({ origin, output }) {
      const graph = await (await fetch(`${origin}/data/plugin/graphs/graph?run=current/wide`)).text();
      return output.operation.trim().split(/\s+/).at(-1) === graph.match(/name: "edges"\s+op: "(\w+)"/)[1];
    },
    async solve({ page, origin }) {
      await page.goto(origin);
      await page.getByRole('tab', { name: 'graphs' }).click();
      const layer = page.locator('g.node[data-name=edges] > .nodeshape ellipse');
      await layer.waitFor();
      await page.locator('tf-graph-controls paper-dropdown-menu input').first().click();
      await page.getByRole('option', { name: 'current/wide' }).click();
      await page.waitForTimeout(2000);
      await layer.click();
      return { operation: await page.locator('tf-node-info .subtitle').innerText() };
    },
  },
  {
    id: 'tensorboard-archived-dataset',
    goal: 'Find an archived run and read which data set it was trained on',
    kind: 'removed',
    change: 'The archive is no longer among the log folders; current runs have like names and the same notes.',
    outputs: { dataset: 'tf-text-loader p' },
    values: { run: 'finetune-final' },
    other: { run: 'pretrain-final' },
    async check({ origin, values, output }) {
      const [{ text }] = await api(origin, 'plugin/text/text', { run: `archive/${values.run}`, tag: 'dataset' });
      return text === `<p>${output.dataset.trim()}</p>`;
    },
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, writes: false }));
