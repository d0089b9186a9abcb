// Bull Board over a Redis server of its own that holds a shop's job queues. No worker runs, so jobs stay where they are.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);

export const releases = { old: '1.2.0', new: '9.10.1' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  const board = `${version === 'old' ? 'bull-board' : '@bull-board/express'}@${releases[version]}`;
  await exec('npm', ['install', ...flags, board, 'bull@4.16.5'], { cwd: dir });
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', 'redis-server=8.8.0']);
}

const JOBS = [
  // Queue, state, name, data, and its result or why it failed.
  ['emails', 'completed', 'welcome', { customer: 1041 }, { message: 'M-5512' }],
  ['emails', 'failed', 'receipt', { order: 7730 }, 'Mailbox is full'],
  ['emails', 'delayed', 'reminder', { basket: 311 }],
  ['emails', 'wait', 'newsletter', { issue: 48 }],
  ['emails', 'wait', 'newsletter', { issue: 49 }],
  ['invoices', 'completed', 'render', { order: 7702 }, { file: 'INV-2204.pdf' }],
  ['invoices', 'completed', 'render', { order: 7711 }, { file: 'INV-2205.pdf' }],
  ['invoices', 'failed', 'render', { order: 7718 }, 'Tax number is missing'],
  ['invoices', 'failed', 'archive', { order: 7719 }, 'Archive is out of space'],
  ['invoices', 'delayed', 'dunning', { invoice: 2160 }],
  ['payouts', 'failed', 'transfer', { seller: 88 }, 'Bank refused the account'],
  ['payouts-sandbox', 'failed', 'transfer', { seller: 12 }, 'Bank refused the account'],
  ['shipping', 'completed', 'label', { order: 7690 }, { tracking: 'PX-90417' }],
  ['shipping', 'failed', 'label', { order: 7725 }, 'Postcode is unknown'],
  ['shipping', 'delayed', 'pickup', { depot: 6 }],
  ...[7741, 7742, 7745, 7746, 7750].map((order) => ['shipping', 'wait', 'label', { order }]),
];
const QUEUES = [...new Set(JOBS.map(([queue]) => queue))];
const SEEDED_AT = Date.UTC(2024, 2, 5, 9);
const DELAY_MS = 20 * 365 * 86_400_000;

/** The commands that leave the jobs as Bull would have stored them. */
function seedCommands() {
  const ids = {};
  return JOBS.flatMap(([queue, state, name, data, outcome], index) => {
    const key = (part) => `bull:${queue}:${part}`;
    const id = (ids[queue] ?? 0) + 1;
    ids[queue] = id;
    const timestamp = SEEDED_AT + index * 60_000;
    const delay = state === 'delayed' ? DELAY_MS : 0;
    const fields = {
      name,
      data: JSON.stringify(data),
      opts: JSON.stringify({ attempts: 1, delay, timestamp }),
      timestamp,
      delay,
      priority: 0,
      ...(outcome && { processedOn: timestamp + 1000, finishedOn: timestamp + 3000 }),
      ...(state === 'completed' && { returnvalue: JSON.stringify(outcome) }),
      ...(state === 'failed' && {
        failedReason: outcome,
        stacktrace: JSON.stringify([`Error: ${outcome}\n    at ${name} (workers/${queue}.js:14:11)`]),
        attemptsMade: 1,
      }),
    };
    return [
      ['set', key('id'), id],
      ['hset', key(id), ...Object.entries(fields).flat()],
      state === 'wait'
        ? ['lpush', key(state), id]
        : ['zadd', key(state), delay ? (timestamp + delay) * 4096 : fields.finishedOn, id],
    ].map((command) => command.map(String));
  });
}

// A socket rather than a port: the page shows the port, and a free one would differ from run to run.
const socketOf = (data) => join(data, 'redis.sock');
async function lua(data, script, argument) {
  const args = ['-e', '-s', socketOf(data), '--raw', 'eval', script, '0', JSON.stringify(argument)];
  return (await exec(join(data, 'redis-cli'), args)).stdout;
}

const SEED = `redis.call('flushall')
for _, command in ipairs(cjson.decode(ARGV[1])) do redis.call(unpack(command)) end`;
const reset = ({ data }) => lua(data, SEED, seedCommands());

const DUMP = `local rows = {}
for _, queue in ipairs(cjson.decode(ARGV[1])) do
  local key = 'bull:' .. queue .. ':'
  if redis.call('exists', key .. 'meta-paused') == 1 then table.insert(rows, queue .. '|is paused') end
  for state, range in pairs({ wait = 'lrange', active = 'lrange', paused = 'lrange',
      completed = 'zrange', failed = 'zrange', delayed = 'zrange' }) do
    for _, id in ipairs(redis.call(range, key .. state, 0, -1)) do
      local job = redis.call('hmget', key .. id, 'name', 'data')
      table.insert(rows, table.concat({ queue, state, id, job[1] or '', job[2] or '' }, '|'))
    end
  end
end
return rows`;
/** One sorted line for each job: its queue, state, id, name and data. */
const dump = async (data) => (await lua(data, DUMP, QUEUES)).trim().split('\n').sort();
export const fingerprint = async ({ data }) => (await dump(data)).join('\n');

export async function start({ version, dir, data, port }) {
  const running = [];
  let log = '';
  const stop = async () => {
    for (const { child, exited } of running.reverse()) {
      child.kill('SIGKILL');
      await exited;
    }
  };
  async function run(file, args, cwd, ready) {
    const child = spawn(file, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    running.push({ child, exited: once(child, 'exit') });
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
    for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
      if (await ready().catch(() => false)) return;
    }
    await stop();
    throw new Error(`Bull Board did not start: ${log}`);
  }
  const bin = join(dir, 'env', 'bin');
  symlinkSync(join(bin, 'redis-cli'), join(data, 'redis-cli'));
  const settings = ['--port', '0', '--unixsocket', socketOf(data), '--save', ''];
  await run(join(bin, 'redis-server'), settings, data, () => reset({ data }).then(() => true));
  writeFileSync(join(data, 'seed.json'), JSON.stringify(await dump(data)));
  const args = [fileURLToPath(new URL('server.cjs', import.meta.url)), version, port, socketOf(data), ...QUEUES];
  await run(process.execPath, args, dir, async () => (await fetch(`http://127.0.0.1:${port}/api/queues`)).ok);
  return { stop };
}

/** An oracle for a write: the seed's jobs in one state of one queue moved to another state, and nothing else changed. */
async function moved(data, queue, from, to) {
  const seed = JSON.parse(readFileSync(join(data, 'seed.json'), 'utf8'));
  const expected = seed.map((row) => row.replace(`${queue}|${from}|`, `${queue}|${to}|`));
  return isDeepStrictEqual(await dump(data), expected.sort());
}

const NEWEST = `local queue, state, field = unpack(cjson.decode(ARGV[1]))
local key = 'bull:' .. queue .. ':'
return redis.call('hget', key .. redis.call('zrevrange', key .. state, 0, 0)[1], field)`;
/** A field of the job that came into a state last. */
const newest = async (data, ...path) => (await lua(data, NEWEST, path)).trim();

async function open(page, origin, queue, state) {
  await page.goto(origin);
  await page.getByRole('navigation').getByRole('link', { name: queue, exact: true }).click();
  await page.getByRole('heading', { name: queue }).waitFor();
  await page.getByRole('link', { name: state }).click();
  await page.waitForTimeout(1500); // The jobs of the last tab stay until the new ones come.
}

const TABS = 'The board opens on an overview that links to each queue a second time, and the state buttons are links.';

export const tasks = [
  {
    id: 'bull-board-waiting-count',
    goal: 'Open a queue and read how many jobs are waiting in it',
    kind: 'drift',
    change: TABS,
    outputs: { waiting: 'main button:nth-child(3) > span' },
    values: { queue: 'shipping' },
    other: { queue: 'emails' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.waiting.trim() ===
      String((await dump(data)).filter((row) => row.startsWith(`${values.queue}|wait|`)).length),
    async solve({ page, origin, values }) {
      await open(page, origin, values.queue, 'WAITING');
      return { waiting: await page.locator('main [aria-current] > span:last-child').innerText() };
    },
  },
  {
    id: 'bull-board-failure-reason',
    goal: 'Open a queue and read the error of its latest failed job',
    kind: 'drift',
    change: `${TABS} The job card was rebuilt.`,
    outputs: { error: 'code.stacktrace' },
    values: { queue: 'invoices' },
    other: { queue: 'shipping' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.error.includes(await newest(data, values.queue, 'failed', 'failedReason')),
    async solve({ page, origin, values }) {
      await open(page, origin, values.queue, 'FAILED');
      return { error: await page.getByRole('tabpanel', { name: 'Error' }).first().innerText() };
    },
  },
  {
    id: 'bull-board-scheduled-job',
    goal: 'Open a queue and read the name of its delayed job',
    kind: 'drift',
    change: `${TABS} A job's name is part of a link, no longer a heading.`,
    outputs: { job: 'main h4' },
    values: { queue: 'shipping' },
    other: { queue: 'emails' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.job.replace(/^#\d+/, '').trim() === (await newest(data, values.queue, 'delayed', 'name')),
    async solve({ page, origin, values }) {
      await open(page, origin, values.queue, 'DELAYED');
      return { job: await page.getByRole('link', { name: /^#\d/ }).innerText() };
    },
  },
  {
    id: 'bull-board-last-result',
    goal: 'Open a queue and read what its latest completed job returned',
    kind: 'drift',
    change: `${TABS} A job's data and result are a tree.`,
    outputs: { result: 'main pre code' },
    values: { queue: 'invoices' },
    other: { queue: 'shipping' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.result.includes(
        Object.values(JSON.parse(await newest(data, values.queue, 'completed', 'returnvalue')))[0],
      ),
    async solve({ page, origin, values }) {
      await open(page, origin, values.queue, 'COMPLETED');
      return { result: await page.getByRole('tree').first().innerText() };
    },
  },
  {
    id: 'bull-board-retry-failed',
    goal: 'Retry all the failed jobs of the invoices queue',
    kind: 'drift',
    change: `${TABS} Retry all asks for confirmation.`,
    writes: true,
    check: ({ data }) => moved(data, 'invoices', 'failed', 'wait'),
    async solve({ page, origin }) {
      await open(page, origin, 'invoices', 'FAILED');
      await page.getByRole('button', { name: 'Retry all' }).click();
      const saved = page.waitForResponse((response) => response.request().method() === 'PUT');
      await page.getByRole('button', { name: 'Confirm' }).click();
      await saved;
    },
  },
  {
    id: 'bull-board-retry-payouts',
    goal: 'Retry all the failed jobs of the payouts queue',
    kind: 'removed',
    change: 'The payouts queue is read-only; payouts-sandbox, next in the list, still has Retry all.',
    writes: true,
    check: ({ data }) => moved(data, 'payouts', 'failed', 'wait'),
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, ...(task.writes && { reset }) }));
