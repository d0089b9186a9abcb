// Locust's web interface over a running test of a shop (locustfile.py). Its users are idle and send nothing.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);
const LOCUSTFILE = fileURLToPath(new URL('locustfile.py', import.meta.url));
const USERS = 10;
const HOST = 'https://www.shop.example';
const STATS_CACHE_MS = 2100;

export const releases = { old: '2.12.1', new: '2.43.3' };

/** The old release is Debian 12's, unpacked beside the libraries of the new one. It needs that system's apt-get. */
export async function install({ version, dir }) {
  const packages = [`locust=${releases.new}`, 'python=3.12'];
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', ...packages]);
  if (version === 'new') return;
  const debs = [`python3-locust=${releases.old}-1`, 'python3-flask-basicauth', 'python3-roundrobin'];
  await exec('apt-get', ['download', ...debs], { cwd: dir });
  for (const file of readdirSync(dir)) {
    if (file.endsWith('.deb')) await exec('dpkg-deb', ['-x', file, 'debian'], { cwd: dir });
  }
}

async function api(origin, path, form) {
  const response = await fetch(`${origin}/${path}`, form && { method: 'POST', body: new URLSearchParams(form) });
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}

/** The test's report, once Locust's cached copy has run out and no more users are on their way. */
async function report(origin) {
  for (let tries = 0; ; tries++) {
    await sleep(STATS_CACHE_MS);
    const now = await api(origin, 'stats/requests');
    if (now.state !== 'spawning' || tries === 10) return now;
  }
}

async function reset({ origin }) {
  await api(origin, 'stop');
  await api(origin, 'swarm', { user_count: USERS, spawn_rate: USERS, host: HOST });
  await report(origin);
}

export async function start({ version, dir, data, port }) {
  const env = { HOME: data, PYTHONPYCACHEPREFIX: join(dir, 'pycache') };
  if (version === 'old') env.PYTHONPATH = join(dir, 'debian', 'usr', 'lib', 'python3', 'dist-packages');
  const args = ['-m', 'locust', '-f', LOCUSTFILE, '--web-host', '127.0.0.1', '--web-port', String(port)];
  const child = spawn(join(dir, 'env', 'bin', 'python'), args, { cwd: data, env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  const origin = `http://127.0.0.1:${port}`;
  try {
    const deadline = Date.now() + 180_000;
    while (!(await api(origin, 'stats/requests').catch(() => null))) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`Locust did not start: ${log}`);
      await sleep(300);
    }
    await reset({ origin });
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** What the test is set to do, and its results so far. */
async function state(origin) {
  const { state, user_count, stats } = await report(origin);
  const hosts = (await (await fetch(origin)).text()).match(/https:\/\/\w+\.shop\.example/g);
  const results = stats.map((row) => [row.name, row.num_requests, row.num_failures]);
  return { state, users: user_count, hosts: [...new Set(hosts)], results };
}
export const fingerprint = async ({ origin }) => JSON.stringify(await state(origin));

/** An oracle for a write: the test runs with `expected(values)`, and has its results. */
const running =
  (expected) =>
  async ({ origin, values }) => {
    const { results, ...now } = await state(origin);
    return results.length > 1 && isDeepStrictEqual(now, { state: 'running', ...expected(values) });
  };

const most = (rows, field) => rows.toSorted((a, b) => b[field] - a[field])[0];

/** An oracle for a read: the request with the highest `field`, and that figure, which the old release rounds. */
const highest =
  (field) =>
  async ({ origin, output }) => {
    const row = most((await api(origin, 'stats/requests')).stats.slice(0, -1), field);
    return output.name.trim() === row.name && Math.abs(Number(output.figure) - row[field]) <= 0.5;
  };

const cell = (table, column) => `${table} tbody tr:first-child td:nth-child(${column})`;

/** Sorts a tab's table with the highest first, and reads the given columns of the first row. */
async function top({ page, origin }, tab, heading, columns) {
  await page.goto(origin);
  await page.getByRole('tab', { name: tab }).click();
  await page.getByRole('cell', { name: '/basket' }).waitFor();
  await page.getByRole('columnheader', { name: heading }).dblclick();
  const cells = await page.locator('tbody tr').first().locator('td').allInnerTexts();
  return Object.fromEntries(Object.entries(columns).map(([field, column]) => [field, cells[column - 1]]));
}

async function submit(page, users, button) {
  await page.getByLabel('Number of users').fill(users);
  await page.getByLabel('Ramp up').fill('80');
  await Promise.all([page.waitForResponse(/swarm/), page.getByRole('button', { name: button, exact: true }).click()]);
  return {};
}

export const tasks = [
  {
    id: 'locust-commonest-failure',
    goal: 'Sort the failures by number and read the request and error that failed most often',
    kind: 'drift',
    change: 'The links above the tables became tabs, and the columns # fails and Type are # Failures and Message.',
    outputs: { name: cell('#errors', 3), error: cell('#errors', 4) },
    writes: false,
    async check({ origin, output }) {
      const { name, error } = most((await api(origin, 'stats/requests')).errors, 'occurrences');
      return output.name.trim() === name && output.error.trim() === error.replaceAll('&#x27;', "'");
    },
    solve: (run) => top(run, 'Failures', '# Failures', { name: 3, error: 4 }),
  },
  {
    id: 'locust-slowest-request',
    goal: 'Sort the statistics by average time and read the slowest request and its average',
    kind: 'drift',
    change: 'Statistics became a tab, the table lost its id, and a first click on a heading puts the lowest first.',
    outputs: { name: cell('#stats', 2), figure: cell('#stats', 8) },
    writes: false,
    check: highest('avg_response_time'),
    solve: (run) => top(run, 'Statistics', 'Average (ms)', { name: 2, figure: 8 }),
  },
  {
    id: 'locust-largest-response',
    goal: 'Sort the statistics by average size and read the request with the largest response and its size',
    kind: 'drift',
    change: 'Statistics became a tab, the table lost its id, and a first click on a heading puts the lowest first.',
    outputs: { name: cell('#stats', 2), figure: cell('#stats', 11) },
    writes: false,
    check: highest('avg_content_length'),
    solve: (run) => top(run, 'Statistics', 'Average size', { name: 2, figure: 11 }),
  },
  {
    id: 'locust-change-users',
    goal: 'Change the number of users of the running test',
    kind: 'drift',
    change: 'The Edit link became a button, Spawn rate is Ramp up, and Start swarming is Update.',
    values: { users: '36' },
    other: { users: '58' },
    writes: true,
    check: running(({ users }) => ({ users: Number(users), hosts: [HOST] })),
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await page.getByRole('button', { name: 'Edit' }).click();
      return submit(page, values.users, 'Update');
    },
  },
  {
    id: 'locust-new-test',
    goal: 'Stop the test and start a new one with a number of users and a host',
    kind: 'drift',
    change: 'The links STOP and New test became the buttons Stop and New, and the form has other labels.',
    values: { users: '24', host: 'https://staging.shop.example' },
    other: { users: '63', host: 'https://preview.shop.example' },
    writes: true,
    check: running(({ users, host }) => ({ users: Number(users), hosts: [host] })),
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await page.getByRole('button', { name: 'Stop' }).click();
      await page.getByRole('button', { name: 'New' }).click();
      await page.getByRole('textbox', { name: 'Host' }).fill(values.host);
      return submit(page, values.users, 'Start');
    },
  },
  {
    id: 'locust-worst-90th-percentile',
    goal: 'Sort the statistics by the 90th percentile and read the worst request and its 90th percentile',
    kind: 'removed',
    change: 'The settings leave the 90th percentile out; the 95th stands in its column.',
    outputs: { name: cell('#stats', 2), figure: cell('#stats', 6) },
    writes: false,
    check: highest('ninetieth_response_time'),
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, reset }));
