// Gitea with a small team's repositories, issues, labels, milestones and releases.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);
const PASSWORD = 'cedar-Lantern-58';
const NOBODY = 65534;
const SHOP = 'repos/harbor/storefront';

export const releases = { old: '1.25.4', new: '1.25.5' };

export async function install({ version, dir }) {
  const packages = [`gitea=${releases[version]}`, 'sqlite'];
  await exec('micromamba', ['create', '-y', '-q', '-p', join(dir, 'env'), '-c', 'conda-forge', ...packages]);
}

const REPOSITORIES = [
  // Name, description, version, releases from the oldest.
  ['storefront', 'The shop that customers see', '4.3.0-dev', ['Saved baskets', 'Gift cards']],
  ['invoicing', 'Invoices, credit notes and reminders', '2.9.1-dev', ['Credit notes', 'Reminders by post']],
  ['warehouse', 'Stock counts and picking lists', '0.18.4-dev', ['Barcode scanning', 'Batch picking']],
];
const LABELS = ['bug', 'feature', 'obsolete', 'parked', 'urgent'];
const MILESTONES = ['Spring launch', 'Summer sale'];
const ISSUES = [
  // Title, assignee, milestone, label, closed.
  ['Coupon is applied twice at checkout', 'mara', 'Spring launch', 'bug', false],
  ['Search ignores accents', 'tomas', 'Summer sale', 'bug', false],
  ['Offer delivery to parcel lockers', 'mara', 'Summer sale', 'feature', false],
  ['Basket empties after login', 'tomas', 'Spring launch', 'urgent', true],
  ['Show prices without tax to traders', 'ops', 'Spring launch', 'feature', true],
  ['Thumbnails load slowly', 'tomas', 'Summer sale', 'bug', true],
  ['Translate the returns page', 'mara', 'Spring launch', 'feature', true],
  ['Newsletter box covers the footer', 'ops', 'Summer sale', 'bug', false],
];

async function api(origin, path, method = 'GET', body) {
  const response = await fetch(`${origin}/api/v1/${path}`, {
    method,
    headers: { authorization: `Basic ${btoa(`ops:${PASSWORD}`)}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
  return response.status === 204 ? undefined : response.json();
}
const addLabel = (origin, name) => api(origin, `${SHOP}/labels`, 'POST', { name, color: '#3366aa' });

async function seed(origin) {
  const post = (path, body) => api(origin, path, 'POST', body);
  await post('orgs', { username: 'harbor' });
  for (const [name, description, version, titles] of REPOSITORIES) {
    const repository = `repos/harbor/${name}`;
    await post('orgs/harbor/repos', { name, description, private: true, auto_init: true, readme: 'Default' });
    await post(`${repository}/contents/VERSION`, { content: btoa(version), message: 'Start the next version' });
    for (const [index, title] of titles.entries()) {
      if (index) await sleep(1100); // Releases are ordered by the second.
      await post(`${repository}/releases`, { tag_name: `r${index + 1}`, name: title, target_commitish: 'main' });
    }
  }
  for (const username of ['mara', 'tomas']) {
    await post('admin/users', { username, email: `${username}@harbor.example`, password: PASSWORD });
    await api(origin, `${SHOP}/collaborators/${username}`, 'PUT', { permission: 'write' });
  }
  const ids = {};
  for (const name of LABELS) ids[name] = (await addLabel(origin, name)).id;
  for (const title of MILESTONES) ids[title] = (await post(`${SHOP}/milestones`, { title })).id;
  for (const [title, assignee, milestone, label, closed] of ISSUES) {
    await post(`${SHOP}/issues`, {
      title,
      assignees: [assignee],
      milestone: ids[milestone],
      labels: [ids[label]],
      closed,
    });
  }
}

const settings = (data, port) => `
WORK_PATH = ${data}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${join(data, 'gitea.db')}
SQLITE_TIMEOUT = 10000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
REQUIRE_SIGNIN_VIEW = true
[openid]
ENABLE_OPENID_SIGNIN = false
[indexer]
ISSUE_INDEXER_TYPE = db
[migrations]
ALLOWED_DOMAINS = none.invalid
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

export async function start({ dir, data, port }) {
  const bin = join(dir, 'env', 'bin');
  const config = join(data, 'app.ini');
  writeFileSync(config, settings(data, port));
  symlinkSync(join(bin, 'sqlite3'), join(data, 'sqlite3'));
  const options = { cwd: data, env: { PATH: `${bin}:${process.env.PATH}`, HOME: data, USER: 'gitea' } };
  if (process.getuid() === 0) {
    // Gitea is not meant to run as root.
    Object.assign(options, { uid: NOBODY, gid: NOBODY });
    for (const path of [data, config]) chownSync(path, NOBODY, NOBODY);
  }
  const gitea = (...args) => [join(bin, 'gitea'), ['--config', config, ...args], options];
  await exec(...gitea('migrate'));
  const account = ['--username=ops', `--password=${PASSWORD}`, '--email=ops@harbor.example', '--admin'];
  await exec(...gitea('admin', 'user', 'create', ...account, '--must-change-password=false'));

  const child = spawn(...gitea('web'));
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  const origin = `http://127.0.0.1:${port}`;
  try {
    const deadline = Date.now() + 180_000;
    while (!(await api(origin, 'user').catch(() => null))) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`Gitea did not start: ${log}`);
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

const BUSINESS_DATA = `
  select 'repository', name, description, is_private, is_archived, num_stars, num_watches from repository;
  select 'branch', repo_id, name, commit_id, is_deleted from branch;
  select 'release', repo_id, tag_name, title, is_draft from "release";
  select 'user', name, email, full_name from "user";
  select 'label', repo_id, name, color, description, archived_unix > 0 from label;
  select 'milestone', repo_id, name, is_closed from milestone;
  select 'issue', repo_id, name, content, is_closed, is_locked, milestone_id from issue;
  select 'issue label', issue_id, label_id from issue_label;
  select 'assignee', issue_id, assignee_id from issue_assignees;
  select 'comment', issue_id, type, content from comment;`;

/** The database's business data, one sorted line for each row. */
async function dump(data) {
  const args = ['-readonly', '-list', '-cmd', '.timeout 10000', join(data, 'gitea.db'), BUSINESS_DATA];
  return (await exec(join(data, 'sqlite3'), args)).stdout.trim().split('\n').sort();
}
export const fingerprint = async ({ data }) => (await dump(data)).join('\n');

async function reset({ origin }) {
  for (const { number } of await api(origin, `${SHOP}/issues?state=all`)) {
    if (number > ISSUES.length) await api(origin, `${SHOP}/issues/${number}`, 'DELETE');
  }
  const labels = await api(origin, `${SHOP}/labels`);
  for (const name of LABELS) if (!labels.some((label) => label.name === name)) await addLabel(origin, name);
}

/** An oracle for a write: against the seed, exactly the rows of `expected(values)` came and went. */
const writing =
  (expected) =>
  async ({ data, values }) => {
    const before = JSON.parse(readFileSync(join(data, 'seed.json'), 'utf8'));
    const now = await dump(data);
    const came = now.filter((row) => !before.includes(row));
    const went = before.filter((row) => !now.includes(row));
    const changes = { came: [], went: [], ...expected(values) };
    const rows = before.length + changes.came.length - changes.went.length;
    return now.length === rows && isDeepStrictEqual({ came, went }, changes);
  };

const same = (shown, expected) => shown.trim() === String(expected);

export const tasks = [
  {
    id: 'gitea-issue-assignee',
    goal: 'Search for an issue by its title and read its assignee and milestone',
    outputs: {
      assignee: '[data-update-url*="/assignee"] > .list a',
      milestone: '[data-update-url*="/milestone"] > .list a',
    },
    values: { title: 'Search ignores accents' },
    other: { title: 'Coupon is applied twice at checkout' },
    writes: false,
    async check({ origin, values, output }) {
      const issue = (await api(origin, `${SHOP}/issues`)).find(({ title }) => title === values.title);
      return same(output.assignee, issue.assignee.login) && same(output.milestone, issue.milestone.title);
    },
  },
  {
    id: 'gitea-file-version',
    goal: 'Find a repository and read the version in its VERSION file',
    outputs: { version: '.file-view .lines-code' },
    values: { repository: 'invoicing' },
    other: { repository: 'warehouse' },
    writes: false,
    check: async ({ origin, values, output }) =>
      same(output.version, atob((await api(origin, `repos/harbor/${values.repository}/contents/VERSION`)).content)),
  },
  {
    id: 'gitea-latest-release',
    goal: 'Find a repository and read the title of its latest release',
    outputs: { title: '#release-list .release-list-title a' },
    values: { repository: 'warehouse' },
    other: { repository: 'storefront' },
    writes: false,
    check: async ({ origin, values, output }) =>
      same(output.title, (await api(origin, `repos/harbor/${values.repository}/releases/latest`)).name),
  },
  {
    id: 'gitea-milestone-progress',
    goal: 'Search for a milestone and read how complete it is',
    outputs: { progress: '.milestone-card .milestone-header span' },
    values: { milestone: 'Summer sale' },
    other: { milestone: 'Spring launch' },
    writes: false,
    async check({ origin, values, output }) {
      const { open_issues, closed_issues } = await api(origin, `${SHOP}/milestones/${values.milestone}`);
      return same(output.progress, `${Math.floor((100 * closed_issues) / (open_issues + closed_issues))}%`);
    },
  },
  {
    id: 'gitea-new-issue',
    goal: 'Open an issue with a title and a description',
    values: { title: 'Receipt shows the wrong currency', description: 'Seen on orders from Norway.' },
    other: { title: 'Wish list loses its order', description: 'It happens after a page reload.' },
    writes: true,
    check: writing(({ title, description }) => ({ came: [`issue|1|${title}|${description}|0|0|0`] })),
  },
  {
    id: 'gitea-delete-label',
    goal: 'Delete the label named obsolete',
    outputs: { message: '.flash-success' },
    writes: true,
    check: writing(() => ({ went: ['label|1|obsolete|#3366aa||0'] })),
  },
].map((task) => ({
  ...task,
  kind: 'unchanged',
  change: 'A patch release: the controls on this path are the same.',
  script: `${task.id}.spec.js`,
  secret: PASSWORD,
  ...(task.writes && { reset }),
}));
