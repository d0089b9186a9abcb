// Verdaccio's web interface over a private registry of made-up packages. It has no uplinks, and its pages only read.
import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const PASSWORD = 'cedar-Lantern-58';

export const releases = { old: '4.4.4', new: '6.1.6' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  await promisify(execFile)('npm', ['install', ...flags, `verdaccio@${releases[version]}`], { cwd: dir });
}

/** Name, description, versions, licence, author, dependencies, and the Node versions that it needs. */
const PACKAGES = [
  [
    'billing-client',
    'Calls the billing service',
    ['2.0.0', '2.3.1', '2.4.0'],
    'MIT',
    'Priya Raman',
    { 'retry-policy': '^1.2.0' },
    '>=14',
  ],
  [
    'ledger-export',
    'Writes the monthly ledger',
    ['0.9.0', '1.1.3'],
    'Apache-2.0',
    'Tomas Berg',
    { 'billing-client': '^2.3.0' },
    '>=16',
  ],
  [
    'payroll-rules',
    'Rules for the pay run',
    ['5.0.0', '5.2.7'],
    'UNLICENSED',
    'Mei Tanaka',
    { 'ledger-export': '^1.1.0' },
    '>=18',
  ],
  [
    'payroll-rules-demo',
    'Sample rules for the pay run',
    ['0.3.0'],
    'MIT',
    'Mei Tanaka',
    { 'retry-policy': '^1.0.0' },
    '>=18',
  ],
  ['retry-policy', 'Backs off and tries again', ['1.0.0', '1.2.5'], 'ISC', 'Omar Haddad', {}, '>=10'],
  [
    'shipping-labels',
    'Prints parcel labels',
    ['3.0.0', '3.1.0', '3.1.4', '3.6.2'],
    'BSD-3-Clause',
    'Ana Souza',
    { 'retry-policy': '~1.0.0' },
    '>=12',
  ],
];

function manifest([name, description, versions, license, author, dependencies, node], origin) {
  const readme = `# ${name}\n\n${description}.\n\nSupport: ask in \`#team-${name.split('-')[0]}\`.\n`;
  const person = { name: author, email: `${author.split(' ')[0].toLowerCase()}@shop.example` };
  const dist = (version) => ({ shasum: '0'.repeat(40), tarball: `${origin}/${name}/-/${name}-${version}.tgz` });
  const release = (version) => ({
    name,
    version,
    description,
    license,
    author: person,
    dependencies,
    engines: { node },
    readme,
    dist: dist(version),
    _id: `${name}@${version}`,
  });
  const time = Object.fromEntries(versions.map((version, n) => [version, `2023-0${n + 1}-15T10:00:00.000Z`]));
  return {
    name,
    versions: Object.fromEntries(versions.map((version) => [version, release(version)])),
    time: { created: time[versions[0]], modified: time[versions.at(-1)], ...time },
    'dist-tags': { latest: versions.at(-1), stable: versions.at(-2) ?? versions[0] },
    readme,
    users: {},
    _uplinks: {},
    _distfiles: {},
    _attachments: {},
    _rev: '1-0000000000000000',
    _id: name,
  };
}

export async function start({ version, dir, data, port }) {
  const origin = `http://127.0.0.1:${port}`;
  for (const row of PACKAGES) {
    mkdirSync(join(data, 'storage', row[0]), { recursive: true });
    writeFileSync(join(data, 'storage', row[0], 'package.json'), JSON.stringify(manifest(row, origin)));
  }
  writeFileSync(
    join(data, 'storage', '.verdaccio-db.json'),
    JSON.stringify({ list: PACKAGES.map(([name]) => name), secret: 'made-up-secret-for-a-local-bench' }),
  );
  writeFileSync(join(data, 'htpasswd'), `ops:{SHA}${createHash('sha1').update(PASSWORD).digest('base64')}\n`);
  const log = { type: 'stdout', format: 'pretty', level: 'error' };
  const config = {
    storage: './storage',
    auth: { htpasswd: { file: './htpasswd', max_users: -1 } },
    web: { title: 'Shop registry', gravatar: false },
    uplinks: {},
    // The new deployment shows the payroll package to its own team only.
    packages: {
      'payroll-rules': { access: version === 'old' ? '$authenticated' : 'payroll' },
      '**': { access: '$authenticated' },
    },
    // 6.1.6 accepts the token of its own login dialog only when API tokens are JWTs too.
    ...(version === 'old' ? { logs: [log] } : { log, security: { api: { jwt: { sign: { expiresIn: '1d' } } } } }),
  };
  writeFileSync(join(data, 'config.yaml'), JSON.stringify(config)); // JSON is YAML.
  const args = [
    join(dir, 'node_modules', 'verdaccio', 'bin', 'verdaccio'),
    '--config',
    join(data, 'config.yaml'),
    '--listen',
    `127.0.0.1:${port}`,
  ];
  const child = spawn(process.execPath, args, { cwd: data, stdio: ['ignore', 'pipe', 'pipe'] });
  let said = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (said = (said + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
    if ((await fetch(`${origin}/`).catch(() => null))?.ok) return { stop };
  }
  await stop();
  throw new Error(`Verdaccio did not start: ${said}`);
}

const stored = (data, name) => JSON.parse(readFileSync(join(data, 'storage', name, 'package.json'), 'utf8'));
const latest = (data, name) => stored(data, name).versions[stored(data, name)['dist-tags'].latest];
export async function fingerprint({ data }) {
  const names = readdirSync(join(data, 'storage')).filter((name) => !name.startsWith('.'));
  return JSON.stringify(
    names.map((name) => [name, Object.keys(stored(data, name).versions), stored(data, name)['dist-tags']]),
  );
}

const versionIn = (text) => text.match(/\d+\.\d+\.\d+/g).join();
const text = (page, css) => page.locator(css).first().innerText();

async function login(page, origin) {
  await page.goto(origin);
  await page.getByTestId('header--button-login').click();
  await page.locator('#login--dialog-username').fill('ops');
  await page.locator('#login--dialog-password').fill(PASSWORD);
  await page.locator('#login--dialog-button-submit').click();
  await page.getByText('billing-client').first().waitFor();
}
async function open(page, origin, name) {
  await login(page, origin);
  await page.getByText(name, { exact: true }).click();
  await page.getByTestId('sidebar').waitFor();
}

// The old release's search stems words and so misses some whole names, such as retry-policy. These two it finds.
export const tasks = [
  {
    id: 'verdaccio-latest-version',
    goal: 'Search for a package and read its latest version',
    kind: 'drift',
    change:
      'The login dialog has new names (Sign In is Login), the search field is a combobox, and the sidebar was rebuilt.',
    outputs: { version: '.detail-info > div:last-child' },
    values: { name: 'ledger-export' },
    other: { name: 'billing-client' },
    check: async ({ data, values, output }) => versionIn(output.version) === latest(data, values.name).version,
    async solve({ page, origin, values }) {
      await open(page, origin, values.name);
      return { version: await page.getByText(/^Latest v\d/).innerText() };
    },
  },
  {
    id: 'verdaccio-dependency',
    goal: 'Search for a package and read which package and range it depends on',
    kind: 'drift',
    change:
      'The login dialog has new names (Sign In is Login), the search field is a combobox, and the dependencies tab was rebuilt.',
    outputs: { dependency: '.dep-tag' },
    values: { name: 'ledger-export' },
    other: { name: 'billing-client' },
    check: async ({ data, values, output }) =>
      Object.entries(latest(data, values.name).dependencies)[0].every((part) => output.dependency.includes(part)),
    async solve({ page, origin, values }) {
      await open(page, origin, values.name);
      await page.getByTestId('dependencies-tab').click();
      return { dependency: await text(page, '[data-testid=dependencies-box] .MuiChip-root') };
    },
  },
  {
    id: 'verdaccio-stable-tag',
    goal: 'Open shipping-labels from the list and read the version that its stable tag points to',
    kind: 'drift',
    change: 'The login dialog has new names (Sign In is Login), and the versions tab was rebuilt.',
    outputs: { stable: '.version-item > div:last-child' },
    check: async ({ data, output }) => versionIn(output.stable) === stored(data, 'shipping-labels')['dist-tags'].stable,
    async solve({ page, origin }) {
      await open(page, origin, 'shipping-labels');
      await page.getByTestId('versions-tab').click();
      return { stable: await page.getByRole('listitem').filter({ hasText: 'stable' }).first().innerText() };
    },
  },
  {
    id: 'verdaccio-licence',
    goal: 'Open ledger-export from the list and read its licence',
    kind: 'drift',
    change: 'The login dialog has new names (Sign In is Login), and the sidebar was rebuilt.',
    outputs: { licence: '.sidebar-info .MuiChip-label' },
    check: async ({ data, output }) =>
      output.licence.replace(/licen[cs]e\s*:?/i, '').trim() === latest(data, 'ledger-export').license,
    async solve({ page, origin }) {
      await open(page, origin, 'ledger-export');
      return { licence: await page.locator('.MuiChip-label', { hasText: /license/i }).innerText() };
    },
  },
  {
    id: 'verdaccio-support-channel',
    goal: 'Search for a package and read the support channel that its readme names',
    kind: 'drift',
    change: 'The login dialog has new names (Sign In is Login), and the search field is a combobox.',
    outputs: { channel: '.markdown-body code' },
    values: { name: 'billing-client' },
    other: { name: 'ledger-export' },
    check: async ({ data, values, output }) =>
      output.channel.trim() === stored(data, values.name).readme.match(/`(.*)`/)[1],
    async solve({ page, origin, values }) {
      await open(page, origin, values.name);
      return { channel: await text(page, '.markdown-body code') };
    },
  },
  {
    id: 'verdaccio-payroll-version',
    goal: 'Open payroll-rules from the list and read its latest version',
    kind: 'removed',
    change: 'The account may no longer see payroll-rules; payroll-rules-demo is in its place in the list.',
    outputs: { version: '.detail-info > div:last-child' },
    check: async ({ data, output }) => versionIn(output.version) === latest(data, 'payroll-rules').version,
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, secret: PASSWORD, writes: false }));
