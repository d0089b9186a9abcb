// Unleash over a PostgreSQL server of its own that holds a shop's feature flags.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);
const NOBODY = 65534;

export const releases = { old: '3.17.6', new: '6.10.1' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  await exec('npm', ['install', ...flags, `unleash-server@${releases[version]}`], { cwd: dir });
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', 'postgresql=16.9']);
}

const FLAGS = [
  // Name, description, type, whether it is on, and the share of customers that get it.
  ['basket-reminders', 'Mails customers who left a full basket', 'experiment', true, 15],
  ['express-checkout', 'Pay from the product page in one step', 'release', true, 35],
  ['gift-cards', 'Sell and redeem gift cards', 'release', false, 80],
  ['parcel-lockers', 'Offer delivery to parcel lockers', 'operational', true, 60],
  ['trade-prices', 'Show prices without tax to traders', 'permission', true, 45],
];
const STRATEGIES = { byPostcode: 'On for the listed delivery areas', byLoyaltyTier: 'On for gold and silver members' };

async function api(origin, path, body) {
  const response = await fetch(`${origin}/api/admin/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response.text();
}

// A socket rather than a port, so that no second port has to be found.
async function sql(data, query) {
  const args = ['-XAtq', '-v', 'ON_ERROR_STOP=1', '-h', data, '-U', 'unleash', '-d', 'postgres', '-c', query];
  return (await exec(join(data, 'psql'), args)).stdout.trim();
}

async function seed(version, origin, data) {
  for (const [name, description, type, enabled, share] of FLAGS) {
    const parameters = { rollout: String(share), stickiness: 'default', groupId: name };
    const strategy = { name: 'flexibleRollout', parameters };
    if (version === 'old') {
      await api(origin, 'features', { name, description, type, enabled, strategies: [strategy] });
      continue;
    }
    await api(origin, 'projects/default/features', { name, description, type });
    const production = `projects/default/features/${name}/environments/production`;
    await api(origin, `${production}/strategies`, strategy);
    if (enabled) await api(origin, `${production}/on`, {});
  }
  for (const [name, description] of Object.entries(STRATEGIES)) {
    await api(origin, 'strategies', { name, description, parameters: [] });
  }
  if (version === 'old') return;
  // The account has seen the welcome dialog, which shows once, and may switch flags in development only.
  await api(origin, 'splash/personalDashboardKeyConcepts', {});
  await sql(
    data,
    "delete from role_permission where environment = 'production' and permission = 'UPDATE_FEATURE_ENVIRONMENT'",
  );
}

const FLAG_ROWS = {
  old: `select 'flag', name, description, type, stale, archived = 1 from features;
    select 'on', name, 'production' from features where enabled = 1;
    select 'rollout', name, strategy->'parameters'->>'rollout'
      from features, json_array_elements(strategies) strategy where strategy->>'name' = 'flexibleRollout'`,
  new: `select 'flag', name, description, type, stale, archived_at is not null from features;
    select 'on', feature_name, environment from feature_environments where enabled;
    select 'rollout', feature_name, parameters->>'rollout' from feature_strategies`,
};
const OTHER_ROWS = `select 'tag', feature_name, tag_type, tag_value from feature_tag;
    select 'tag type', name, description from tag_types;
    select 'strategy', name, description, deprecated from strategies`;
const versionOf = (data) => readFileSync(join(data, 'release'), 'utf8');

/** The database's business data, one sorted line for each row. */
const dump = async (data) => (await sql(data, `${FLAG_ROWS[versionOf(data)]}; ${OTHER_ROWS}`)).split('\n').sort();
export const fingerprint = async ({ data }) => (await dump(data)).join('\n');

async function reset({ data }) {
  const names = (flags) => flags.map(([name]) => `'${name}'`).join();
  const on = names(FLAGS.filter(([, , , enabled]) => enabled));
  const switches = {
    old: `update features set enabled = (name in (${on}))::int`,
    new: `update feature_environments set enabled = (environment = 'production' and feature_name in (${on}));
    delete from feature_strategies where environment <> 'production'`,
  };
  await sql(data, `delete from features where name not in (${names(FLAGS)}); ${switches[versionOf(data)]}`);
}

export async function start({ version, dir, data, port }) {
  const running = [];
  let log = '';
  const stop = async () => {
    for (const { child, exited } of running.reverse()) {
      child.kill(child.spawnfile === process.execPath ? 'SIGKILL' : 'SIGQUIT'); // PostgreSQL must end its children.
      await exited;
    }
  };
  async function run(file, args, options, ready) {
    const child = spawn(file, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    running.push({ child, exited: once(child, 'exit') });
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
    for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
      if (await ready().catch(() => false)) return;
    }
    throw new Error(`Unleash did not start: ${log}`);
  }
  const bin = join(dir, 'env', 'bin');
  symlinkSync(join(bin, 'psql'), join(data, 'psql'));
  const owner = { cwd: data };
  if (process.getuid() === 0) {
    // PostgreSQL does not run as root.
    Object.assign(owner, { uid: NOBODY, gid: NOBODY });
    chownSync(data, NOBODY, NOBODY);
  }
  const origin = `http://127.0.0.1:${port}`;
  try {
    await exec(join(bin, 'initdb'), ['-D', 'db', '-U', 'unleash', '-A', 'trust', '-E', 'UTF8', '--no-sync'], owner);
    await run(join(bin, 'postgres'), ['-D', 'db', '-F', '-h', '', '-k', data], owner, () => sql(data, 'select 1'));
    const args = [fileURLToPath(new URL('server.cjs', import.meta.url)), version, port, data];
    const env = { NODE_ENV: 'production', CHECK_VERSION: 'false', SEND_TELEMETRY: 'false' };
    await run(process.execPath, args, { cwd: dir, env }, () => api(origin, 'tag-types'));
    await seed(version, origin, data);
    writeFileSync(join(data, 'release'), version);
    writeFileSync(join(data, 'seed.json'), JSON.stringify(await dump(data)));
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** An oracle for a write: against the seed, exactly the row `expected(values)` came. */
const adding =
  (expected) =>
  async ({ data, values }) => {
    const before = JSON.parse(readFileSync(join(data, 'seed.json'), 'utf8'));
    return isDeepStrictEqual(await dump(data), [...before, expected(values)].sort());
  };

/** The columns of one row, after its kind and name. */
const stored = async (data, kind, name) =>
  (await dump(data))
    .find((row) => row.startsWith(`${kind}|${name}|`))
    .split('|')
    .slice(2);

async function openFlag(page, origin, name) {
  await page.goto(origin);
  await page.getByRole('link', { name: 'Search', exact: true }).click();
  await page.getByRole('heading', { name: 'Search' }).waitFor();
  await page.getByRole('main').getByRole('textbox').fill(name);
  await page.waitForURL(/query=/);
  await page.getByRole('link', { name }).click();
  await page.getByRole('heading', { name: 'production' }).waitFor(); // Until then the page shows placeholders.
}

const HOME = 'The first page is a personal dashboard, and the list of flags is behind Search or a project.';

// A flag's link on the old release also says how old the flag is. The scripts leave that out of its name.
export const tasks = [
  {
    id: 'unleash-flag-description',
    goal: 'Search for a feature flag, open it and read its description',
    kind: 'drift',
    change: `${HOME} The description is in a Flag details panel.`,
    outputs: { description: '.mdl-card__title + .mdl-card__supporting-text' },
    values: { flag: 'parcel-lockers' },
    other: { flag: 'trade-prices' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.description.replace(/\sedit$/, '').trim() === (await stored(data, 'flag', values.flag))[0],
    async solve({ page, origin, values }) {
      await openFlag(page, origin, values.flag);
      return { description: await page.locator('h2:text("Flag details") + *').innerText() };
    },
  },
  {
    id: 'unleash-rollout-share',
    goal: 'Search for a feature flag, open it and read what share of customers it is rolled out to',
    kind: 'drift',
    change: `${HOME} A flag's strategies are folded under each environment.`,
    outputs: { share: 'table strong' },
    values: { flag: 'express-checkout' },
    other: { flag: 'basket-reminders' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.share.match(/(\d+)%/)[1] === (await stored(data, 'rollout', values.flag))[0],
    async solve({ page, origin, values }) {
      await openFlag(page, origin, values.flag);
      await page.getByRole('heading', { name: 'production' }).click();
      return {
        share: await page
          .getByText(/^\d+%$/)
          .filter({ visible: true })
          .first()
          .innerText(),
      };
    },
  },
  {
    id: 'unleash-flag-type',
    goal: 'Search for a feature flag and read its type',
    kind: 'drift',
    change: `${HOME} The list shows the type as an icon, and only the flag's page spells it out.`,
    outputs: { type: '.mdl-list .mdl-chip__text' },
    values: { flag: 'trade-prices' },
    other: { flag: 'parcel-lockers' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.type.toLowerCase().includes((await stored(data, 'flag', values.flag))[1]),
    async solve({ page, origin, values }) {
      await openFlag(page, origin, values.flag);
      return { type: await page.getByText('Flag type:').locator('..').innerText() };
    },
  },
  {
    id: 'unleash-strategy-description',
    goal: 'Open an activation strategy and read its description',
    kind: 'drift',
    change: 'The link to the strategies is called Strategy types and is folded under Configure.',
    outputs: { description: 'h6 + small' },
    values: { strategy: 'byPostcode' },
    other: { strategy: 'byLoyaltyTier' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.description.trim() === (await stored(data, 'strategy', values.strategy))[0],
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await page.getByRole('button', { name: 'Configure' }).click();
      await page.getByRole('link', { name: 'Strategy types' }).click();
      await page.getByRole('link', { name: values.strategy }).click();
      await page.getByRole('heading', { name: 'Parameters' }).waitFor();
      return { description: await page.getByText(/^On for/).innerText() };
    },
  },
  {
    id: 'unleash-new-flag',
    goal: 'Create a feature flag, switched off, with a name and a description',
    kind: 'drift',
    change: 'Flags are created in a dialog of their project, with new labels, and always start switched off.',
    values: { name: 'wish-lists', description: 'Save products for later' },
    other: { name: 'store-pickup', description: 'Collect an order in a shop' },
    writes: true,
    check: adding(({ name, description }) => `flag|${name}|${description}|release|f|f`),
    async solve({ page, origin, values }) {
      await page.goto(`${origin}/projects/default`);
      await page.getByRole('button', { name: 'New feature flag' }).click();
      await page.getByRole('textbox', { name: 'Feature flag name' }).fill(values.name);
      await page.getByRole('textbox', { name: 'Description' }).fill(values.description);
      await page.getByRole('button', { name: 'Create feature flag' }).click();
      await page.getByRole('heading', { name: 'Flag details' }).waitFor();
    },
  },
  {
    id: 'unleash-switch-on',
    goal: 'Switch the gift-cards flag on in production',
    kind: 'removed',
    change: 'The account may not switch flags in production; the switch for development, just above, works.',
    writes: true,
    check: adding(() => 'on|gift-cards|production'),
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, ...(task.writes && { reset }) }));
