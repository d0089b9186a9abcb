// The Node-RED editor behind its login, with three flows. Edits reach the server only on Deploy.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';

const PASSWORD = 'maple-Signal-73';

export const releases = { old: '1.3.7', new: '4.1.4' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  await promisify(execFile)('npm', ['install', ...flags, `node-red@${releases[version]}`], { cwd: dir });
}

const tab = (id, label) => ({ id, type: 'tab', label, disabled: false, info: '' });
const node = (z, id, type, name, x, y, to, rest) => ({ id, type, z, name, ...rest, x, y, wires: to ? [to] : [] });
const inject = (topic, payload, once = false) => ({
  props: [{ p: 'payload' }, { p: 'topic', vt: 'str' }],
  repeat: '',
  crontab: '',
  once,
  onceDelay: 0.1,
  topic,
  payload,
  payloadType: 'str',
});
const debug = {
  active: true,
  tosidebar: true,
  console: false,
  tostatus: false,
  complete: 'payload',
  targetType: 'msg',
  statusVal: '',
  statusType: 'auto',
};
const set = (pt, values) => ({
  rules: Object.entries(values).map(([p, to]) => ({ t: 'set', p, pt, to, tot: 'str' })),
  action: '',
  property: '',
  from: '',
  to: '',
  reg: false,
});
const range = (maxout) => ({
  minin: '0',
  maxin: '1023',
  minout: '0',
  maxout,
  action: 'scale',
  round: false,
  property: 'payload',
});
const FLOWS = [
  tab('t1', 'Cold store'),
  tab('t2', 'Boiler room'),
  tab('t3', 'Night reports'),
  node('t1', 'a1.01', 'inject', 'Freezer probe', 130, 60, ['a1.02'], inject('site/cold/freezer', '512')),
  node('t1', 'a1.02', 'range', 'Freezer scale', 330, 60, ['a1.03'], range('60')),
  node('t1', 'a1.03', 'debug', 'Freezer log', 510, 60, null, debug),
  node('t1', 'a1.04', 'inject', 'At start', 120, 160, ['a1.05'], inject('', '', true)),
  node('t1', 'a1.05', 'change', 'Site settings', 330, 160, [], set('global', { onCall: 'Priya Raman', shift: 'late' })),
  node('t2', 'b2.01', 'inject', 'Pressure probe', 140, 60, ['b2.02'], inject('site/boiler/pressure', '300')),
  node('t2', 'b2.02', 'range', 'Pressure scale', 340, 60, ['b2.03'], range('16')),
  node('t2', 'b2.03', 'debug', 'Pressure log', 530, 60, null, debug),
  node('t3', 'c3.01', 'inject', 'Report trigger', 130, 60, ['c3.02'], inject('site/reports/nightly', 'go')),
  node('t3', 'c3.02', 'debug', 'Report log', 330, 60, null, debug),
];

function settings(version, port) {
  const plain = {
    uiHost: '127.0.0.1',
    uiPort: port,
    flowFile: 'flows.json',
    credentialSecret: false,
    telemetry: { enabled: false, updateNotification: false },
    editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
    // The new deployment does not let operators manage the palette.
    externalModules: { autoInstall: false, palette: { allowInstall: version === 'old' } },
  };
  return `const user = { username: 'ops', permissions: '*' };
module.exports = { ...${JSON.stringify(plain)}, adminAuth: { type: 'credentials',
  users: async (name) => (name === 'ops' ? user : null),
  authenticate: async (name, password) => (name === 'ops' && password === '${PASSWORD}' ? user : null),
  tokens: async (token) => (token === 'oracle' ? user : null) } };`;
}

const api = (origin, path, init) =>
  fetch(`${origin}/${path}`, {
    ...init,
    headers: { authorization: 'Bearer oracle', accept: 'application/json', 'content-type': 'application/json' },
  });

export async function start({ version, dir, data, port }) {
  writeFileSync(join(data, 'settings.js'), settings(version, port));
  writeFileSync(join(data, 'flows.json'), JSON.stringify(FLOWS));
  const args = [
    join(dir, 'node_modules', 'node-red', 'red.js'),
    '--userDir',
    data,
    '--settings',
    join(data, 'settings.js'),
  ];
  const child = spawn(process.execPath, args, { cwd: data, stdio: ['ignore', 'pipe', 'ignore'] });
  let log = '';
  child.stdout.on('data', (chunk) => (log = (log + chunk).slice(-4000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
    if (log.includes('Started flows') && (await api(`http://127.0.0.1:${port}`, 'flows').catch(() => null))?.ok)
      return { stop };
  }
  await stop();
  throw new Error(`Node-RED did not start: ${log}`);
}

/** The deployed nodes by id, without the empty defaults that each release's editor adds and without positions. */
function essence(flows) {
  const matters = ([key, value]) =>
    !['x', 'y'].includes(key) &&
    !['', 'false', '[]', '[[]]'].includes(Array.isArray(value) ? JSON.stringify(value) : String(value ?? ''));
  return Object.fromEntries(
    flows.map((item) => [item.id, Object.fromEntries(Object.entries(item).filter(matters).sort())]).sort(),
  );
}
const deployed = (data) => essence(JSON.parse(readFileSync(join(data, 'flows.json'), 'utf8')));
export const fingerprint = async ({ data }) => JSON.stringify(deployed(data));

async function reset({ origin, data }) {
  if (isDeepStrictEqual(deployed(data), essence(FLOWS))) return;
  const response = await api(origin, 'flows', { method: 'POST', body: JSON.stringify(FLOWS) });
  if (!response.ok) throw new Error(`The reset was answered with ${response.status}`);
}

/** An oracle for a write: what is deployed is the seed after `edit(seed, values, now)`. */
const writing =
  (edit) =>
  async ({ data, values }) => {
    const [now, seed] = [deployed(data), essence(FLOWS)];
    edit(seed, values, now);
    return isDeepStrictEqual(now, seed);
  };
const named = (nodes, name) => Object.values(nodes).find((item) => (item.name ?? item.label) === name);

async function login(page, origin) {
  await page.goto(origin);
  await page.locator('#node-dialog-login-username').fill('ops');
  await page.locator('#node-dialog-login-password').fill(PASSWORD);
  await page.locator('#node-dialog-login-submit').click();
  await page.locator('.red-ui-flow-node-group').first().waitFor({ timeout: 90_000 });
  await page.locator('#red-ui-loading-progress').waitFor({ state: 'hidden' });
}
const tabOf = (page, label) => page.locator('#red-ui-workspace-tabs a', { hasText: label });
const nodeOf = (page, name) =>
  page.locator('.red-ui-flow-node-group', { hasText: name }).locator('rect.red-ui-flow-node');
async function editFlow(page) {
  await page.locator('#red-ui-header-button-sidemenu').click();
  await page.locator('#menu-item-workspace').hover();
  await page.locator('#menu-item-workspace-edit').click();
}
async function deploy(page) {
  await page.locator('#node-dialog-ok').click();
  await page.locator('.red-ui-tray').waitFor({ state: 'detached' });
  await page.locator('#red-ui-header-button-deploy').click();
  return { message: await page.locator('.red-ui-notification-success').first().innerText() };
}

export const tasks = [
  {
    id: 'red-find-node',
    goal: 'Search the flows for a node by its name and read which flow it is on',
    kind: 'unchanged',
    change: 'Three major releases later, the controls on this path keep their names and ids.',
    outputs: { flow: '.red-ui-search-result-node-flow' },
    values: { node: 'Pressure scale' },
    other: { node: 'Report trigger' },
    writes: false,
    check: async ({ data, values, output }) =>
      output.flow.includes(deployed(data)[named(deployed(data), values.node).z].label),
    async solve({ page, origin, values }) {
      await login(page, origin);
      await page.locator('#red-ui-header-button-sidemenu').click();
      await page.locator('#menu-item-search').click();
      await page.locator('#red-ui-search input').pressSequentially(values.node);
      const hit = page.locator('.red-ui-search-result', { hasText: values.node });
      return { flow: await hit.locator('.red-ui-search-result-node-flow').innerText() };
    },
  },
  {
    id: 'red-read-scale',
    goal: 'Open the Pressure scale node of the Boiler room flow and read the top of its target range',
    kind: 'unchanged',
    change: 'Three major releases later, the controls on this path keep their names and ids.',
    outputs: { top: '#node-input-maxout' },
    writes: false,
    check: async ({ data, output }) => String(output.top).trim() === named(deployed(data), 'Pressure scale').maxout,
    async solve({ page, origin }) {
      await login(page, origin);
      await tabOf(page, 'Boiler room').click();
      await nodeOf(page, 'Pressure scale').dblclick();
      await page.waitForFunction(() => document.querySelector('#node-input-maxout')?.value);
      return { top: await page.locator('#node-input-maxout').inputValue() };
    },
  },
  {
    id: 'red-on-call',
    goal: 'Read who is on call from the global context data',
    kind: 'unchanged',
    change: 'Three major releases later, the controls on this path keep their names and ids.',
    outputs: {
      onCall: '.red-ui-sidebar-context-stack > div:last-child tbody tr:first-child .red-ui-debug-msg-object-value',
    },
    writes: false,
    async check({ origin, output }) {
      const { msg } = await (await api(origin, 'context/global/onCall')).json();
      return output.onCall.includes(msg);
    },
    async solve({ page, origin }) {
      await login(page, origin);
      await page.locator('#red-ui-sidebar .red-ui-tab-link-button-menu').click();
      await page.getByRole('link', { name: 'Context Data' }).click();
      const section = page.locator('.red-ui-sidebar-context-stack > div').last();
      await section.locator('button:has(.fa-refresh)').first().click();
      return {
        onCall: await section
          .locator('tr', { hasText: 'onCall' })
          .locator('.red-ui-debug-msg-object-value')
          .innerText(),
      };
    },
  },
  {
    id: 'red-set-scale',
    goal: 'Set the top of the target range of the Freezer scale node, and deploy',
    kind: 'unchanged',
    change: 'Three major releases later, the controls on this path keep their names and ids.',
    values: { top: '85.5' },
    other: { top: '72.5' },
    writes: true,
    check: writing((seed, values) => (named(seed, 'Freezer scale').maxout = values.top)),
    async solve({ page, origin, values }) {
      await login(page, origin);
      await nodeOf(page, 'Freezer scale').dblclick();
      await page.waitForFunction(() => document.querySelector('#node-input-maxout')?.value);
      await page.locator('#node-input-maxout').fill(values.top);
      return deploy(page);
    },
  },
  {
    id: 'red-disable-flow',
    goal: 'Disable the Night reports flow, and deploy',
    kind: 'unchanged',
    change: 'Three major releases later, the controls on this path keep their names and ids.',
    writes: true,
    check: writing((seed) => (named(seed, 'Night reports').disabled = true)),
    async solve({ page, origin }) {
      await login(page, origin);
      await tabOf(page, 'Night reports').click();
      await editFlow(page);
      await page.locator('.red-ui-tray-footer').getByRole('button', { name: 'Enabled' }).click();
      return deploy(page);
    },
  },
  {
    id: 'red-add-flow',
    goal: 'Add an empty flow with a name, and deploy',
    kind: 'drift',
    change: 'The add-flow button has no name, and is no longer the fourth link without text.',
    values: { name: 'Loading dock' },
    other: { name: 'Water meters' },
    writes: true,
    check: writing((seed, values, now) => {
      const { id } = named(now, values.name) ?? { id: 'missing' };
      seed[id] = { id, label: values.name, type: 'tab' };
    }),
    async solve({ page, origin, values }) {
      await login(page, origin);
      await page.locator('#red-ui-workspace .red-ui-tab-button.red-ui-tabs-add a').click();
      await editFlow(page);
      await page.locator('#node-input-name').fill(values.name);
      return deploy(page);
    },
  },
  {
    id: 'red-module-version',
    goal: 'Read the installed version of the first module in the palette manager',
    kind: 'removed',
    change:
      'The new deployment forbids installs, which takes Manage palette out of the menu; Show palette and Settings remain.',
    outputs: { version: '.red-ui-palette-module-version' },
    writes: false,
    check: async ({ origin, output }) =>
      output.version.trim() === (await (await api(origin, 'nodes')).json())[0].version,
  },
].map((task) => ({
  ...task,
  script: `${task.id}.spec.js`,
  secret: PASSWORD,
  ...(task.writes && { reset, outputs: { message: '.red-ui-notification' } }),
}));
