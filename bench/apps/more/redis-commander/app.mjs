// Redis Commander behind its login, over a Redis server of its own that holds a shop's settings, customers and queues.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);
const PASSWORD = 'cedar-Lantern-58';

export const releases = { old: '0.6.7', new: '0.9.0' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  await exec('npm', ['install', ...flags, `redis-commander@${releases[version]}`], { cwd: dir });
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', 'redis-server=8.8.0']);
}

const KEYS = {
  'config:banner': 'Free delivery until Friday',
  'config:currency': 'EUR',
  'config:support-hours': 'Weekdays 08-17',
  'customer:1041': { email: 'ines.valk@example.com', name: 'Ines Valk', plan: 'gold' },
  'customer:1042': { email: 'tomas.reyl@example.com', name: 'Tomas Reyl', plan: 'basic' },
  'lock:nightly-export': 'worker-3',
  'lock:price-import': 'worker-7',
  'queue:emails': ['welcome-5512', 'receipt-5513', 'reminder-5514'],
  'queue:refunds': ['refund-8804', 'refund-8811'],
  'stock:kettle': '4172',
  'stock:toaster': '9365',
};

// A socket rather than a port: the page shows the port, and a free one would differ from run to run.
const socketOf = (data) => join(data, 'redis.sock');
async function redis(data, ...command) {
  return (await exec(join(data, 'redis-cli'), ['-e', '-s', socketOf(data), '--raw', ...command])).stdout;
}

const SEED = `redis.call('flushall')
for key, value in pairs(cjson.decode(ARGV[1])) do
  if type(value) == 'string' then redis.call('set', key, value)
  elseif value[1] then redis.call('rpush', key, unpack(value))
  else for _, field in ipairs({ 'name', 'email', 'plan' }) do redis.call('hset', key, field, value[field]) end end
end`;
const reset = ({ data }) => redis(data, 'eval', SEED, '0', JSON.stringify(KEYS));

const DUMP = `local all = {}
for _, key in ipairs(redis.call('keys', '*')) do
  local kind = redis.call('type', key).ok
  if kind == 'string' then all[key] = redis.call('get', key)
  elseif kind == 'list' then all[key] = redis.call('lrange', key, 0, -1)
  elseif kind == 'hash' then
    all[key] = {}
    for _, field in ipairs(redis.call('hkeys', key)) do all[key][field] = redis.call('hget', key, field) end
  else all[key] = { kind, redis.sha1hex(redis.call('dump', key)) } end
end
return cjson.encode(all)`;
const sorted = (_key, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
const stored = async (data) => JSON.parse(await redis(data, 'eval', DUMP, '0'), sorted);
export const fingerprint = async ({ data }) => JSON.stringify(await stored(data));

export async function start({ dir, data, port }) {
  const running = [];
  let log = '';
  const stop = async () => {
    for (const { child } of running) child.kill('SIGKILL');
    await Promise.all(running.map(({ exited }) => exited));
  };
  async function launch(file, args, cwd, isReady) {
    const child = spawn(file, args, { cwd, env: { HOME: data }, stdio: ['ignore', 'ignore', 'pipe'] });
    child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
    running.push({ child, exited: once(child, 'exit') });
    for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
      if (await isReady().catch(() => false)) return;
    }
    await stop();
    throw new Error(`Redis Commander did not start: ${log}`);
  }

  const bin = join(dir, 'env', 'bin');
  symlinkSync(join(bin, 'redis-cli'), join(data, 'redis-cli'));
  const redisArgs = ['--port', '0', '--unixsocket', socketOf(data), '--save', ''];
  await launch(join(bin, 'redis-server'), redisArgs, data, () => redis(data, 'ping'));
  await reset({ data });

  // The page's ids derive from the socket's path. The app works in its own folder, so a copy can use a constant one.
  const home = join(data, 'app');
  cpSync(join(dir, 'node_modules', 'redis-commander'), home, { recursive: true });
  symlinkSync(join(dir, 'node_modules'), join(data, 'node_modules'));
  // Its command reference is a frame of an outside site, and the corpus stays on loopback.
  const client = join(home, 'web', 'static', 'scripts', 'redisCommander.js');
  writeFileSync(client, readFileSync(client, 'utf8').replaceAll('https://redis.io/commands', 'about:blank'));
  const local = {
    noSave: true,
    server: { address: '127.0.0.1', port, httpAuth: { username: 'ops', password: PASSWORD } },
    redis: { defaultLabel: 'shop' },
  };
  writeFileSync(join(home, 'config', 'local.json'), JSON.stringify(local));
  const args = [join(home, 'bin', 'redis-commander.js'), '--redis-socket', '../redis.sock'];
  await launch(process.execPath, args, home, async () => (await fetch(`http://127.0.0.1:${port}/`)).ok);
  return { stop };
}

/** An oracle for a read: `holds(keys, output, values)`. */
const reading =
  (holds) =>
  async ({ data, values, output }) =>
    holds(await stored(data), output, values);

/** An oracle for a write: the keys are the seed after `edit(seed, values)`. */
const writing =
  (edit) =>
  async ({ data, values }) => {
    const seed = structuredClone(KEYS);
    edit(seed, values);
    return isDeepStrictEqual(await stored(data), seed);
  };

async function openKey({ page, origin }, folder, key) {
  await page.goto(origin);
  await page.getByRole('textbox', { name: 'Username:' }).fill('ops');
  await page.getByRole('textbox', { name: 'Password:' }).fill(PASSWORD);
  await page.getByRole('button', { name: 'Sign In' }).click();
  await page.locator(`li[id$=":${folder}:"] > .jstree-ocl`).click();
  await page.getByRole('treeitem', { name: key }).click();
  await page.locator('#itemData', { hasText: `${folder}:${key}` }).waitFor();
}
async function submit(page, name) {
  const answered = page.waitForResponse((response) => response.request().method() !== 'GET');
  await page.getByRole('button', { name }).click();
  await answered;
}

const TREE = 'The keys in the tree are no longer links.';

export const tasks = [
  {
    id: 'redis-read-setting',
    goal: 'Open the key config:support-hours and read its value',
    kind: 'drift',
    change: TREE,
    outputs: { hours: '#stringValue' },
    writes: false,
    check: reading((keys, output) => output.hours.trim() === keys['config:support-hours']),
    async solve(run) {
      await openKey(run, 'config', 'support-hours');
      return { hours: await run.page.locator('#stringValue').inputValue() };
    },
  },
  {
    id: 'redis-customer-email',
    goal: 'Open the hash customer:1042 and read its email field',
    kind: 'drift',
    change: TREE,
    outputs: { email: '#plain_email' },
    writes: false,
    check: reading((keys, output) => output.email.trim() === keys['customer:1042'].email),
    async solve(run) {
      await openKey(run, 'customer', '1042');
      return { email: await run.page.locator('#plain_email').innerText() };
    },
  },
  {
    id: 'redis-next-refund',
    goal: 'Open the list queue:refunds and read its first item',
    kind: 'drift',
    change: TREE,
    outputs: { next: '#plain_0' },
    writes: false,
    check: reading((keys, output) => output.next.trim() === keys['queue:refunds'][0]),
    async solve(run) {
      await openKey(run, 'queue', 'refunds');
      return { next: await run.page.locator('#plain_0').innerText() };
    },
  },
  {
    id: 'redis-console-get',
    goal: 'Run a GET command in the console and read the answer',
    kind: 'unchanged',
    change: 'The login and the console keep their names and ids.',
    outputs: { answer: '#commandLineOutput' },
    values: { command: 'GET stock:kettle' },
    other: { command: 'GET stock:toaster' },
    writes: false,
    check: reading((keys, output, { command }) => output.answer.trim().endsWith(`"${keys[command.split(' ')[1]]}"`)),
  },
  {
    id: 'redis-set-banner',
    goal: 'Set the value of the key config:banner',
    kind: 'drift',
    change: TREE,
    outputs: { banner: '#stringValue' },
    values: { banner: 'Closed for stocktaking on Monday' },
    other: { banner: 'New autumn range in store' },
    writes: true,
    check: writing((seed, values) => (seed['config:banner'] = values.banner)),
    async solve(run) {
      await openKey(run, 'config', 'banner');
      await run.page.locator('#stringValue').fill(run.values.banner);
      await submit(run.page, 'Save');
      return { banner: await run.page.locator('#stringValue').inputValue() };
    },
  },
  {
    id: 'redis-delete-lock',
    goal: 'Delete the key lock:price-import and confirm',
    kind: 'drift',
    change: TREE,
    writes: true,
    check: writing((seed) => delete seed['lock:price-import']),
    async solve(run) {
      await openKey(run, 'lock', 'price-import');
      run.page.once('dialog', (dialog) => dialog.accept());
      await submit(run.page, 'Delete Key');
    },
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, secret: PASSWORD, ...(task.writes && { reset }) }));
