// AdminJS behind its login, over a town library's books and members (serve.mjs).
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';

const PASSWORD = 'willow-Compass-19';

export const releases = { old: '5.10.4', new: '7.8.17' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  // The dates give each release the dependencies of its day.
  const companions = {
    old: ['--before=2022-06-20', '@adminjs/express@4.1.0', 'express@4.18.1', 'tslib@2.4.0'],
    new: ['--before=2025-07-20', '@adminjs/express@6.1.1', 'express@4.18.2', 'tslib@2.8.1'],
  }[version];
  const packages = [`adminjs@${releases[version]}`, 'express-session@1.17.3', 'express-formidable@1.2.0'];
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts'];
  await promisify(execFile)('npm', ['install', ...flags, ...companions, ...packages], { cwd: dir });
}

const table = (columns, rows) =>
  rows.map((row, index) => ({
    id: String(index + 1),
    ...Object.fromEntries(columns.map((column, at) => [column, row[at]])),
  }));
const TABLES = {
  Books: table(
    ['title', 'author', 'shelf', 'year'],
    [
      ['The Salt Orchard', 'Mira Oduya', 'F-12', '2011'],
      ['Winter Ferries', 'Jonas Brill', 'F-03', '1998'],
      ['A Field Guide to Moss', 'Hana Petrik', 'N-41', '2016'],
      ['Clockwork Harbour', 'Jonas Brill', 'F-04', '2004'],
      ['Bread for Beginners', 'Luc Amadi', 'C-22', '2019'],
      ['The Quiet Signal', 'Mira Oduya', 'F-13', '2014'],
      ['Maps of Nowhere', 'Edda Lorne', 'T-08', '1987'],
      ['Paper Lanterns', 'Jonas Brill', 'F-05', '2009'],
      ['Small Engines', 'Ravi Corbet', 'D-17', '2001'],
      ['Tidal Arithmetic', 'Edda Lorne', 'S-30', '1993'],
      ['The Last Apiary', 'Hana Petrik', 'N-44', '2023'],
      ['Northern Kitchens', 'Luc Amadi', 'C-25', '2021'],
    ],
  ),
  Members: table(
    ['name', 'email', 'card', 'town'],
    [
      ['Alma Reiter', 'alma.reiter@example.com', 'LC-20417', 'Eastmere'],
      ['Boris Tamm', 'boris.tamm@example.com', 'LC-20533', 'Oakhollow'],
      ['Celia Novak', 'celia.novak@example.com', 'LC-20689', 'Eastmere'],
      ['Dario Flint', 'dario.flint@example.com', 'LC-20702', 'Redwick'],
      ['Elke Soren', 'elke.soren@example.com', 'LC-20858', 'Oakhollow'],
    ],
  ),
};

const databaseOf = (data) => join(data, 'library.json');
const reset = ({ data }) => writeFileSync(databaseOf(data), JSON.stringify(TABLES));
const stored = (data) => JSON.parse(readFileSync(databaseOf(data), 'utf8'));
export const fingerprint = async ({ data }) => JSON.stringify(stored(data));

export async function start({ dir, data, port }) {
  reset({ data });
  const args = [fileURLToPath(new URL('serve.mjs', import.meta.url)), dir, databaseOf(data), String(port), PASSWORD];
  const env = { NODE_ENV: 'production', ADMIN_JS_SKIP_BUNDLE: 'true', HOME: data };
  const child = spawn(process.execPath, args, { cwd: data, env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
    if ((await fetch(`http://127.0.0.1:${port}/admin/login`).catch(() => null))?.ok) return { stop };
  }
  await stop();
  throw new Error(`AdminJS did not start: ${log}`);
}

/** An oracle for a read: `holds(tables, output, values)`. */
const reading =
  (holds) =>
  async ({ data, values, output }) =>
    holds(stored(data), output, values);

/** An oracle for a write: the tables are the seed after `edit(seed, values)`. */
const writing =
  (edit) =>
  async ({ data, values }) => {
    const seed = structuredClone(TABLES);
    edit(seed, values);
    return isDeepStrictEqual(stored(data), seed);
  };

const cell = (column) => `tbody td[data-property-name="${column}"]`;
const CARD = '[data-testid="property-show-card"]';
const MESSAGE = '.adminjs_MessageBox';

async function openList({ page, origin }, name) {
  await page.goto(`${origin}/admin/login`);
  await page.getByRole('textbox', { name: 'Email' }).fill('desk@example.com');
  await page.getByRole('textbox', { name: 'Password' }).fill(PASSWORD);
  await page.getByRole('button', { name: 'Login' }).click();
  await page.locator('[data-css="topbar"] svg').first().click();
  await page.locator('a').filter({ hasText: 'Library' }).click();
  await page.getByRole('link', { name }).click();
  await page.locator(cell('id')).first().waitFor();
}
async function filterBooks(run, column) {
  const { page, values } = run;
  await openList(run, 'Books');
  await page.getByText('Filter', { exact: true }).click();
  await page.getByTestId(`property-filter-${column}`).getByRole('textbox').fill(values[column]);
  await page.getByRole('button', { name: 'Apply changes' }).click();
  await page.locator(cell(column)).filter({ hasNotText: values[column] }).first().waitFor({ state: 'detached' });
}

const LOGIN = 'The login button has another name.';
const MENU = `${LOGIN} The nameless button that opens the menu has other generated classes.`;

export const tasks = [
  {
    id: 'adminjs-find-shelf',
    goal: 'Filter the books by title and read the shelf of the one found',
    kind: 'drift',
    change: MENU,
    outputs: { shelf: cell('shelf') },
    values: { title: 'Maps of Nowhere' },
    other: { title: 'The Last Apiary' },
    writes: false,
    check: reading(
      ({ Books }, output, values) => output.shelf.trim() === Books.find(({ title }) => title === values.title).shelf,
    ),
    async solve(run) {
      await filterBooks(run, 'title');
      return { shelf: await run.page.locator(cell('shelf')).innerText() };
    },
  },
  {
    id: 'adminjs-member-card',
    goal: 'Open the member Celia Novak and read her card number',
    kind: 'drift',
    change: MENU,
    outputs: { card: CARD },
    writes: false,
    check: reading(
      ({ Members }, output) =>
        output.card.replace(/^\s*Card/, '').trim() === Members.find(({ name }) => name === 'Celia Novak').card,
    ),
    async solve(run) {
      await openList(run, 'Members');
      await run.page.getByRole('cell', { name: 'Celia Novak' }).click();
      return { card: await run.page.locator(CARD).innerText() };
    },
  },
  {
    id: 'adminjs-oldest-book',
    goal: 'Sort the books by year and read the title of the oldest',
    kind: 'drift',
    change: LOGIN,
    outputs: { title: cell('title') },
    writes: false,
    check: reading(({ Books }, output) => output.title.trim() === Books.sort((a, b) => a.year - b.year)[0].title),
    async solve(run) {
      await openList(run, 'Books');
      await run.page.getByRole('link', { name: 'Year' }).click();
      await run.page.locator('tbody tr:first-child:not([data-id="1"])').waitFor();
      return { title: await run.page.locator(cell('title')).first().innerText() };
    },
  },
  {
    id: 'adminjs-count-by-author',
    goal: 'Filter the books by author and read how many there are',
    kind: 'drift',
    change: LOGIN,
    outputs: { count: 'h2 span' },
    values: { author: 'Jonas Brill' },
    other: { author: 'Edda Lorne' },
    writes: false,
    check: reading(
      ({ Books }, output, values) =>
        Number(output.count) === Books.filter(({ author }) => author === values.author).length,
    ),
    async solve(run) {
      await filterBooks(run, 'author');
      await run.page
        .locator('h2 span')
        .filter({ hasNotText: String(TABLES.Books.length) })
        .waitFor();
      return { count: await run.page.locator('h2 span').innerText() };
    },
  },
  {
    id: 'adminjs-add-member',
    goal: 'Add a member with an email address, a name, a card number and a town',
    kind: 'drift',
    change: MENU,
    values: { email: 'farah.quill@example.com', name: 'Farah Quill', card: 'LC-20914', town: 'Redwick' },
    other: { email: 'gus.ember@example.com', name: 'Gus Ember', card: 'LC-20977', town: 'Eastmere' },
    writes: true,
    check: writing((seed, values) => seed.Members.push({ id: '6', ...values })),
    async solve(run) {
      const { page, values } = run;
      await openList(run, 'Members');
      await page.getByTestId('action-new').click();
      for (const [column, value] of Object.entries(values)) await page.locator(`#${column}`).fill(value);
      await page.getByTestId('button-save').click();
      return { message: await page.locator(MESSAGE).innerText() };
    },
  },
  {
    id: 'adminjs-delete-book',
    goal: 'Find a book by its title, delete it and confirm',
    kind: 'drift',
    change: `${LOGIN} The browser's confirmation became a dialog in the page.`,
    values: { title: 'Small Engines' },
    other: { title: 'Winter Ferries' },
    writes: true,
    check: writing((seed, values) => (seed.Books = seed.Books.filter(({ title }) => title !== values.title))),
    async solve(run) {
      const { page, values } = run;
      await filterBooks(run, 'title');
      await page.getByRole('cell', { name: values.title }).click();
      await page.getByTestId('property-show-title').waitFor();
      await page.getByTestId('action-delete').click();
      await page.getByRole('button', { name: 'Confirm' }).click();
      return { message: await page.locator(MESSAGE).innerText() };
    },
  },
].map((task) => ({
  ...task,
  script: `${task.id}.spec.js`,
  secret: PASSWORD,
  ...(task.writes && { reset, outputs: { message: MESSAGE } }),
}));
