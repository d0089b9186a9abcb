// MLflow's tracking server with a team's experiments, runs and registered models. It has no login.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);

export const releases = { old: '1.26.1', new: '3.10.1' };

const LIBRARIES = {
  old: ['python=3.9', 'protobuf=3.20', 'sqlalchemy=1.4', 'numpy=1.26', 'setuptools<81'],
  new: ['python=3.12', 'sqlalchemy=2.0'],
};

export async function install({ version, dir }) {
  const packages = [`mlflow=${releases[version]}`, ...LIBRARIES[version]];
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', ...packages]);
}

const EXPERIMENTS = {
  // A run's name, depth and accuracy, from the oldest run.
  'churn-forecast': [
    ['baseline', 3, 0.712],
    ['deeper-trees', 9, 0.846],
    ['fewer-features', 5, 0.803],
  ],
  'fraud-screening': [
    ['baseline', 4, 0.881],
    ['balanced-classes', 7, 0.934],
    ['shallow-trees', 2, 0.867],
  ],
  'delivery-times': [
    ['baseline', 6, 0.655],
    ['with-weather', 8, 0.749],
  ],
};
const MODELS = [
  // Name, versions, owner.
  ['churn-scorer', 3, 'Mara Lindqvist'],
  ['fraud-filter', 5, 'Tomas Okafor'],
  ['parcel-eta', 2, 'Priya Nair'],
  ['retired-ranker', 1, 'Jonas Weber'],
  ['trial-tagger', 1, 'Elena Costa'],
];

async function api(origin, path, body, method = body ? 'POST' : 'GET') {
  const response = await fetch(`${origin}/api/2.0/mlflow/${path}`, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
  return response.json();
}

async function addModel(origin, [name, versions, owner]) {
  await api(origin, 'registered-models/create', { name, tags: [{ key: 'owner', value: owner }] });
  for (let n = 1; n <= versions; n++) {
    await api(origin, 'model-versions/create', { name, source: `mlflow-artifacts:/${name}/${n}` });
  }
}

async function seed(origin) {
  let time = Date.UTC(2024, 2, 4);
  for (const [name, runs] of Object.entries(EXPERIMENTS)) {
    const { experiment_id } = await api(origin, 'experiments/create', { name });
    for (const [run, depth, accuracy] of runs) {
      time += 3_600_000;
      const tags = [{ key: 'mlflow.runName', value: run }];
      const { run_id } = (await api(origin, 'runs/create', { experiment_id, start_time: time, tags })).run.info;
      await api(origin, 'runs/log-batch', {
        run_id,
        params: [{ key: 'depth', value: String(depth) }],
        metrics: [{ key: 'accuracy', value: accuracy, timestamp: time, step: 0 }],
      });
      await api(origin, 'runs/update', { run_id, status: 'FINISHED', end_time: time + 90_000 });
    }
  }
  for (const model of MODELS) await addModel(origin, model);
}

export async function start({ dir, data, port }) {
  const bin = join(dir, 'env', 'bin');
  writeFileSync(join(data, 'python'), join(bin, 'python'));
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: data,
    MLFLOW_DISABLE_TELEMETRY: 'true',
    MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false',
  };
  const stores = [`--backend-store-uri=sqlite:///${data}/mlflow.db`, `--default-artifact-root=${data}/artifacts`];
  const args = ['server', '--host=127.0.0.1', `--port=${port}`, '--workers=1', ...stores];
  // A process group of its own, so that its workers stop with it.
  const child = spawn(join(bin, 'mlflow'), args, { cwd: data, env, detached: true });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    await exited;
  };
  const origin = `http://127.0.0.1:${port}`;
  try {
    const deadline = Date.now() + 180_000;
    while (!(await fetch(`${origin}/health`).catch(() => null))?.ok) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`MLflow did not start: ${log}`);
      await sleep(300);
    }
    await seed(origin);
    writeFileSync(join(data, 'seed.json'), JSON.stringify(await dump(data)));
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

const RUN_SQL = `
import sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=10) as db:
    for statement in sys.argv[2].split(';'):
        for row in db.execute(statement):
            print(*('' if cell is None else cell for cell in row), sep='|')`;

async function sql(data, statements) {
  const python = readFileSync(join(data, 'python'), 'utf8');
  return (await exec(python, ['-S', '-c', RUN_SQL, join(data, 'mlflow.db'), statements])).stdout.trim();
}

const BUSINESS_DATA = `
  select 'experiment', name, lifecycle_stage from experiments;
  select 'run', run_uuid, experiment_id, lifecycle_stage from runs;
  select 'tag', run_uuid, key, value from tags;
  select 'model', name, description from registered_models;
  select 'model tag', name, key, value from registered_model_tags;
  select 'version', name, version, current_stage, description from model_versions;`;

/** The database's business data, one sorted line for each row. */
const dump = async (data) => (await sql(data, BUSINESS_DATA)).split('\n').sort();
export const fingerprint = async ({ data }) => (await dump(data)).join('\n');

const seedOf = (data) => JSON.parse(readFileSync(join(data, 'seed.json'), 'utf8'));

async function reset({ origin, data }) {
  // The API only marks an experiment as deleted, and its name would stay taken.
  const added = `experiment_id > ${Object.keys(EXPERIMENTS).length}`;
  await sql(data, `delete from experiment_tags where ${added}; delete from experiments where ${added}`);
  const now = await dump(data);
  for (const model of MODELS)
    if (!now.some((row) => row.startsWith(`model|${model[0]}|`))) await addModel(origin, model);
}

/** An oracle for a write: the rows are what `edit(seed, values)` returns. */
const writing =
  (edit) =>
  async ({ data, values }) =>
    isDeepStrictEqual(await dump(data), edit(seedOf(data), values).sort());

const same = (shown, expected) => shown.trim() === expected;
const numberIn = (text) => text.match(/\d+/)[0];
const link = (page, name) => page.getByRole('link', { name, exact: true });
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function open(page, origin, section) {
  await page.goto(origin);
  await button(page, 'Model training').click();
  await link(page, section).click();
}
async function openRuns(page, origin, experiment) {
  await open(page, origin, 'Experiments');
  await page.getByRole('textbox', { name: 'Search experiments' }).waitFor();
  await link(page, experiment).click();
  await link(page, 'baseline').waitFor();
}
async function findModel(page, origin, name) {
  await open(page, origin, 'Model registry');
  await button(page.getByRole('dialog'), 'Close').click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await link(page, name).waitFor();
  await page.getByRole('textbox', { name: 'Search registered models' }).fill(name);
  await page.keyboard.press('Enter');
  await page.getByRole('row').nth(2).waitFor({ state: 'detached' });
}

const REGISTRY_MOVED =
  'Models is now Model registry, shown once Model training is chosen, and opens with an announcement.';
const EXPERIMENTS_MOVED = 'The list of experiments became a page of its own, and the app opens on a new home page.';

export const tasks = [
  {
    id: 'mlflow-run-count',
    goal: 'Search for an experiment and read how many runs it has',
    kind: 'drift',
    change: EXPERIMENTS_MOVED,
    outputs: { runs: '.ExperimentView-runs > div > div:not([class])' },
    values: { experiment: 'delivery-times' },
    other: { experiment: 'fraud-screening' },
    writes: false,
    check: async ({ data, values, output }) =>
      numberIn(output.runs) ===
      (await sql(
        data,
        `select count(*) from runs join experiments e using (experiment_id) where e.name = '${values.experiment}'`,
      )),
    async solve({ page, origin, values }) {
      await openRuns(page, origin, values.experiment);
      return { runs: await page.getByText(/\d+ matching runs/).innerText() };
    },
  },
  {
    id: 'mlflow-find-run',
    goal: 'Filter the runs of churn-forecast by a parameter and read the name of the run that matches',
    kind: 'drift',
    change: 'The app opens on a new home page, and the search box of the runs became a combobox without a button.',
    outputs: { run: '.ag-cell[col-id="runName"]' },
    values: { filter: 'params.depth = "9"' },
    other: { filter: 'params.depth = "3"' },
    writes: false,
    async check({ origin, values, output }) {
      const { runs } = await api(origin, 'runs/search', { experiment_ids: ['1'], filter: values.filter });
      return same(output.run, runs[0].data.tags.find(({ key }) => key === 'mlflow.runName').value);
    },
    async solve({ page, origin, values }) {
      await openRuns(page, origin, 'churn-forecast');
      await page.getByRole('combobox', { name: 'metrics.rmse' }).fill(values.filter);
      await page.keyboard.press('Enter');
      await page.getByText('1 matching run').waitFor();
      return { run: await page.locator('.ag-cell[col-id*="Run Name"] a').innerText() };
    },
  },
  {
    id: 'mlflow-model-version',
    goal: 'Search for a registered model and read its latest version',
    kind: 'drift',
    change: REGISTRY_MOVED,
    outputs: { version: 'td.latest-version a' },
    values: { model: 'fraud-filter' },
    other: { model: 'parcel-eta' },
    writes: false,
    check: async ({ data, values, output }) =>
      numberIn(output.version) ===
      (await sql(data, `select max(version) from model_versions where name = '${values.model}'`)),
    async solve({ page, origin, values }) {
      await findModel(page, origin, values.model);
      return { version: await page.getByRole('link', { name: /^Version/ }).innerText() };
    },
  },
  {
    id: 'mlflow-model-owner',
    goal: 'Open a registered model and read its owner tag',
    kind: 'drift',
    change: REGISTRY_MOVED,
    outputs: { owner: 'tr[data-row-key="owner"] td:nth-child(2)' },
    values: { model: 'parcel-eta' },
    other: { model: 'churn-scorer' },
    writes: false,
    check: async ({ data, values, output }) =>
      same(
        output.owner,
        await sql(data, `select value from registered_model_tags where key = 'owner' and name = '${values.model}'`),
      ),
    async solve({ page, origin, values }) {
      await findModel(page, origin, values.model);
      await link(page, values.model).click();
      return { owner: await page.locator('tr[data-row-key="owner"] td:nth-child(2)').innerText() };
    },
  },
  {
    id: 'mlflow-create-experiment',
    goal: 'Create an experiment',
    kind: 'drift',
    change: EXPERIMENTS_MOVED,
    values: { experiment: 'price-elasticity' },
    other: { experiment: 'basket-size' },
    writes: true,
    check: writing((rows, { experiment }) => [...rows, `experiment|${experiment}|active`]),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Experiments');
      await page.getByRole('textbox', { name: 'Search experiments' }).waitFor();
      await button(page, 'Create').click();
      await page.getByRole('textbox', { name: 'Experiment Name' }).fill(values.experiment);
      await button(page.getByRole('dialog'), 'Create').click();
      await page.waitForURL(/experiments\/\d/);
    },
  },
  {
    id: 'mlflow-delete-model',
    goal: 'Delete a registered model that is no longer used',
    kind: 'drift',
    change: REGISTRY_MOVED,
    values: { model: 'retired-ranker' },
    other: { model: 'trial-tagger' },
    writes: true,
    check: writing((rows, { model }) => rows.filter((row) => row.split('|')[1] !== model)),
    async solve({ page, origin, values }) {
      await findModel(page, origin, values.model);
      await link(page, values.model).click();
      await button(page, 'Open header dropdown menu').click();
      await page.getByRole('menuitem', { name: 'Delete' }).click();
      await button(page.getByRole('dialog'), 'Delete').click();
      await page.getByRole('heading', { name: 'Registered Models' }).waitFor();
    },
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, ...(task.writes && { reset }) }));
