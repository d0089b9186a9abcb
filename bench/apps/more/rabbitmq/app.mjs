// RabbitMQ's management UI over a shop's broker: queues with waiting messages, exchanges, policies and users.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';
import { freePort } from '../../corpus.mjs';

const exec = promisify(execFile);
const PASSWORD = 'maple-Signal-73';

export const releases = { old: '3.10.5', new: '4.2.5' };

export async function install({ version, dir }) {
  const packages = [`rabbitmq-server=${releases[version]}`, version === 'old' ? 'erlang=25' : 'erlang=27'];
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', ...packages]);
}

const QUEUES = [
  // Name, exchange, routing key, waiting messages.
  ['billing.invoices', 'payments', 'invoice.issued', 23],
  ['billing.refunds', 'payments', 'refund.requested', 7],
  ['email.receipts', 'notices', 'receipt.ready', 41],
  ['email.reminders', 'notices', 'basket.abandoned', 12],
  ['legacy.faxes', 'notices', 'fax.queued', 0],
  ['legacy.exports', 'warehouse', 'export.nightly', 0],
  ['orders.cancelled', 'storefront', 'order.cancelled', 4],
  ['orders.placed', 'storefront', 'order.placed', 36],
  ['stock.counts', 'warehouse', 'stock.counted', 18],
];
const POLICIES = [
  ['cap-mail', '^email\\.', { 'max-length': 5000 }],
  ['cap-checkout', '^orders\\.', { 'max-length': 20000 }],
];
const USERS = [
  ['ops', 'administrator', '.*'],
  ['accounts', 'management', '^billing\\..*'],
  ['mailer', 'monitoring', '^email\\..*'],
];
const DEFINITIONS = {
  vhosts: [{ name: '/' }],
  users: USERS.map(([name, tags]) => ({ name, tags, password: PASSWORD })),
  permissions: USERS.map(([user, , may]) => ({ user, vhost: '/', configure: may, write: may, read: may })),
  exchanges: [...new Set(QUEUES.map(([, exchange]) => exchange))].map((name) => ({
    name,
    vhost: '/',
    type: 'topic',
    durable: true,
    auto_delete: false,
    internal: false,
    arguments: {},
  })),
  queues: QUEUES.map(([name]) => ({ name, vhost: '/', durable: true, auto_delete: false, arguments: {} })),
  bindings: QUEUES.map(([destination, source, routing_key]) => ({
    source,
    vhost: '/',
    destination,
    destination_type: 'queue',
    routing_key,
    arguments: {},
  })),
  policies: POLICIES.map(([name, pattern, definition]) => ({
    name,
    vhost: '/',
    pattern,
    definition,
    'apply-to': 'queues',
    priority: 0,
  })),
};

async function api(origin, path, method = 'GET', body) {
  const response = await fetch(`${origin}/api/${path}`, {
    method,
    headers: { authorization: `Basic ${btoa(`ops:${PASSWORD}`)}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
  return method === 'GET' ? response.json() : response.text();
}

export async function start({ dir, data, port }) {
  const config = [
    'listeners.tcp = none',
    'management.tcp.ip = 127.0.0.1',
    `management.tcp.port = ${port}`,
    'collect_statistics_interval = 500',
    'cluster_name = shop',
    'default_user = ops',
    `default_pass = ${PASSWORD}`,
  ];
  writeFileSync(join(data, 'rabbitmq.conf'), `${config.join('\n')}\n`);
  writeFileSync(join(data, 'plugins'), '[rabbitmq_management].\n');
  const env = {
    PATH: `${join(dir, 'env', 'bin')}:${process.env.PATH}`,
    LANG: 'C.UTF-8',
    HOME: data,
    // Erlang's name server and its distribution get loopback ports of their own.
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: String(await freePort()),
    ERL_AFLAGS: '-kernel inet_dist_use_interface {127,0,0,1}',
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_NODENAME: 'rabbit@localhost',
    RABBITMQ_CONFIG_FILE: join(data, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(data, 'plugins'),
    RABBITMQ_MNESIA_BASE: join(data, 'store'),
    RABBITMQ_LOG_BASE: join(data, 'log'),
    RABBITMQ_ALLOW_INPUT: 'true', // The start script then becomes the server, rather than its parent.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '-noinput',
  };
  const names = spawn('epmd', [], { env, stdio: 'ignore' });
  const child = spawn(join(dir, 'env', 'lib', 'rabbitmq', 'sbin', 'rabbitmq-server'), [], { cwd: data, env });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = Promise.all([once(child, 'exit'), once(names, 'exit')]);
  const stop = async () => {
    child.kill('SIGKILL');
    names.kill('SIGKILL');
    await exited;
  };
  const origin = `http://127.0.0.1:${port}`;
  try {
    const deadline = Date.now() + 180_000;
    while (!(await api(origin, 'queues/%2F').catch(() => null))) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`RabbitMQ did not start: ${log}`);
      await sleep(500);
    }
    await api(origin, 'definitions', 'POST', DEFINITIONS);
    await reset({ origin });
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The broker's objects, one sorted line each. */
async function dump(origin) {
  const { users, permissions, exchanges, queues, bindings, policies } = await api(origin, 'definitions');
  const waiting = new Map((await api(origin, 'queues')).map(({ name, messages }) => [name, messages ?? 0]));
  return [
    ...users.map(({ name, tags }) => `user ${name} ${tags}`),
    ...permissions.map(({ user, configure, write, read }) => `permission ${user} ${configure} ${write} ${read}`),
    ...exchanges.map(({ name, type }) => `exchange ${name} ${type}`),
    ...queues.map(({ name, durable, arguments: given }) => queueLine(name, waiting.get(name) ?? 0, durable, given)),
    ...bindings.map(({ source, destination, routing_key }) => `binding ${destination} ${source} ${routing_key}`),
    ...policies.map(({ name, pattern, definition }) => `policy ${name} ${pattern} ${JSON.stringify(definition)}`),
  ].sort();
}
function queueLine(name, waiting, durable = true, given = {}) {
  return `queue ${name} ${waiting} ${durable} ${JSON.stringify({ 'x-queue-type': 'classic', ...given })}`;
}
const SEED = [
  ...USERS.flatMap(([name, tags, may]) => [`user ${name} ${tags}`, `permission ${name} ${may} ${may} ${may}`]),
  ...DEFINITIONS.exchanges.map(({ name, type }) => `exchange ${name} ${type}`),
  ...QUEUES.flatMap(([name, exchange, key, waiting]) => [
    queueLine(name, waiting),
    `binding ${name} ${exchange} ${key}`,
  ]),
  ...POLICIES.map(([name, pattern, definition]) => `policy ${name} ${pattern} ${JSON.stringify(definition)}`),
].sort();

export async function fingerprint({ origin }) {
  await sleep(1000); // Message counts come from statistics, which lag.
  return (await dump(origin)).join('\n');
}

async function reset({ origin }) {
  const now = await dump(origin);
  if (isDeepStrictEqual(now, SEED)) return;
  const paths = { queue: 'queues/%2F', exchange: 'exchanges/%2F', policy: 'policies/%2F', user: 'users' };
  for (const line of now.filter((line) => !SEED.includes(line))) {
    const [kind, name] = line.split(' ');
    if (paths[kind]) await api(origin, `${paths[kind]}/${encodeURIComponent(name)}`, 'DELETE');
  }
  await api(origin, 'definitions', 'POST', DEFINITIONS);
  for (const [name, , , waiting] of QUEUES.filter(([name, , , count]) => !now.includes(queueLine(name, count)))) {
    for (let n = 1; n <= waiting; n++) {
      const message = { routing_key: name, properties: {}, payload: `{"n":${n}}`, payload_encoding: 'string' };
      await api(origin, 'exchanges/%2F/amq.default/publish', 'POST', message);
    }
  }
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(300)) {
    if (isDeepStrictEqual(await dump(origin), SEED)) return;
  }
  throw new Error('The broker did not return to its seed');
}

/** An oracle for a write: the broker holds what `edit(seed, values)` returns. */
const writing =
  (edit) =>
  async ({ origin, values }) =>
    (await fingerprint({ origin })) === edit(SEED, values).sort().join('\n');

const same = (shown, expected) => shown.trim() === String(expected);
const text = (page, css) => page.locator(css).first().innerText();
const link = (page, name) => page.getByRole('link', { name, exact: true });

async function logIn(page, origin) {
  await page.goto(origin);
  await page.getByLabel('Username').fill('ops');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Login' }).click();
}
async function openQueues(page, origin, filter) {
  await logIn(page, origin);
  await link(page, 'Queues and Streams').click();
  if (!filter) return;
  await page.locator('#queues-name').fill(filter);
  await page.locator('#queues-name').press('Enter');
  await page.locator('table.list tbody tr').nth(1).waitFor({ state: 'detached' });
}

const READY = 'table.list tbody td.r';
const USER = { tags: 'table.facts td', write: 'table.list tbody td:nth-child(3)' };
const BINDING = {
  exchange: '.bindings-wrapper table.list tbody tr:nth-child(2) td:nth-child(1)',
  key: '.bindings-wrapper table.list tbody tr:nth-child(2) td:nth-child(2)',
};

export const tasks = [
  {
    id: 'rabbit-queue-backlog',
    goal: 'Filter the queues by name and read how many messages are ready',
    kind: 'drift',
    change: 'The Queues tab is now Queues and Streams, and the list has one more column.',
    outputs: { ready: READY },
    values: { queue: 'email.receipts' },
    other: { queue: 'stock.counts' },
    writes: false,
    check: async ({ origin, values, output }) =>
      same(output.ready, (await api(origin, `queues/%2F/${values.queue}`)).messages_ready),
    async solve({ page, origin, values }) {
      await openQueues(page, origin, values.queue);
      return { ready: await text(page, READY) };
    },
  },
  {
    id: 'rabbit-queue-binding',
    goal: 'Open a queue and read the exchange and routing key that feed it',
    kind: 'drift',
    change: 'The Queues tab is now Queues and Streams.',
    outputs: BINDING,
    values: { queue: 'orders.placed' },
    other: { queue: 'billing.refunds' },
    writes: false,
    async check({ origin, values, output }) {
      const binding = (await api(origin, `queues/%2F/${values.queue}/bindings`)).find(({ source }) => source);
      return same(output.exchange, binding.source) && same(output.key, binding.routing_key);
    },
    async solve({ page, origin, values }) {
      await openQueues(page, origin, values.queue);
      await link(page, values.queue).click();
      await page.getByRole('heading', { name: 'Bindings' }).click();
      return { exchange: await text(page, BINDING.exchange), key: await text(page, BINDING.key) };
    },
  },
  {
    id: 'rabbit-user-permission',
    goal: "Look up a user and read the user's tags and write permission",
    kind: 'drift',
    change: 'The list of users gained pages, and its filter is another field.',
    outputs: USER,
    values: { user: 'accounts' },
    other: { user: 'mailer' },
    writes: false,
    check: async ({ origin, values, output }) =>
      same(output.tags, (await api(origin, `users/${values.user}`)).tags) &&
      same(output.write, (await api(origin, `permissions/%2F/${values.user}`)).write),
    async solve({ page, origin, values }) {
      await logIn(page, origin);
      await link(page, 'Admin').click();
      await page.locator('#users-name').fill(values.user);
      await link(page, values.user).click();
      return { tags: await text(page, USER.tags), write: await text(page, USER.write) };
    },
  },
  {
    id: 'rabbit-policy-limit',
    goal: 'Read the length limit that the cap-mail policy sets',
    kind: 'unchanged',
    change: 'The login fields gained labels; the controls on this path kept their names.',
    outputs: { limit: 'table.facts table.mini td' },
    writes: false,
    check: async ({ origin, output }) =>
      same(output.limit, (await api(origin, 'policies/%2F/cap-mail')).definition['max-length']),
  },
  {
    id: 'rabbit-add-queue',
    goal: 'Add a durable queue',
    kind: 'drift',
    change: 'The Queues tab is now Queues and Streams.',
    values: { queue: 'returns.pending' },
    other: { queue: 'parcels.delayed' },
    writes: true,
    check: writing((seed, { queue }) => [...seed, queueLine(queue, 0)]),
    async solve({ page, origin, values }) {
      await openQueues(page, origin);
      await page.getByRole('heading', { name: 'Add a new queue' }).click();
      await page.locator('input[name=name]').fill(values.queue);
      await page.getByRole('button', { name: 'Add queue' }).click();
      await link(page, values.queue).waitFor();
    },
  },
  {
    id: 'rabbit-delete-queue',
    goal: 'Delete a queue that is no longer used',
    kind: 'drift',
    change: 'The Queues tab is now Queues and Streams.',
    values: { queue: 'legacy.exports' },
    other: { queue: 'legacy.faxes' },
    writes: true,
    check: writing((seed, { queue }) => seed.filter((line) => line.split(' ')[1] !== queue)),
    async solve({ page, origin, values }) {
      await openQueues(page, origin, values.queue);
      await link(page, values.queue).click();
      await page.getByRole('heading', { name: 'Delete' }).click();
      page.once('dialog', (dialog) => dialog.accept());
      await page.getByRole('button', { name: 'Delete Queue' }).click();
      await page.waitForURL(/queues$/);
    },
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, secret: PASSWORD, ...(task.writes && { reset }) }));
