// TiddlyWiki's own server, with an office handbook. It has no login form, and saves each tiddler to a file.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, promisify } from 'node:util';

export const releases = { old: '5.1.23', new: '5.4.1' };

export async function install({ version, dir }) {
  writeFileSync(join(dir, 'package.json'), '{ "private": true }');
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  await promisify(execFile)('npm', ['install', ...flags, `tiddlywiki@${releases[version]}`], { cwd: dir });
}

const PAGES = [
  ['Welcome', '', 'This is the handbook of the Alder Street office. See [[Suppliers]] and [[Opening hours]].'],
  ['Opening hours', 'Office', 'Weekdays from 07:30 to 18:15'],
  ['Suppliers', 'Office', '* [[Birch Stationery]]\n* [[Kestrel Couriers]]\n* [[Marlow Catering]]'],
  ['Birch Stationery', 'Supplier', 'Account BS-4471, delivers on Tuesdays'],
  ['Kestrel Couriers', 'Supplier', 'Account KC-9082, collects at 16:00'],
  ['Marlow Catering', 'Supplier', 'Account MC-2210, needs two days of notice'],
  ['Expense limits', 'Policy', 'Meals up to 38 euros a day'],
  ['Remote work', 'Policy', 'Up to three days a week'],
  ['Visitor parking', 'Office', 'Bays 14 to 19, behind the loading dock'],
  ['Summer party', 'Event', 'Held on the roof terrace, and now over'],
  ['Fire drill', 'Event', 'Meet at the corner of Alder Street'],
].map(([title, tags, text], index) => {
  const stamp = `202403${10 + index}120000000`;
  return { title, tags, text, created: stamp, modified: stamp };
});
const SETTINGS = [
  { title: '$:/SiteTitle', text: 'Office handbook' },
  { title: '$:/SiteSubtitle', text: 'Alder Street' },
  { title: '$:/DefaultTiddlers', text: 'Welcome' },
];

export async function start({ dir, data, port }) {
  const info = {
    plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'],
    themes: ['tiddlywiki/vanilla', 'tiddlywiki/snowwhite'],
  };
  writeFileSync(join(data, 'tiddlywiki.info'), JSON.stringify(info));
  mkdirSync(join(data, 'tiddlers'));
  for (const { text, ...fields } of [...PAGES, ...SETTINGS]) {
    const head = Object.entries(fields).map(([name, value]) => `${name}: ${value}\n`);
    writeFileSync(join(data, 'tiddlers', `${fields.title.replace(/[$:/]/g, '_')}.tid`), `${head.join('')}\n${text}`);
  }
  const main = join(dir, 'node_modules', 'tiddlywiki', 'tiddlywiki.js');
  const child = spawn(process.execPath, [main, data, '--listen', 'host=127.0.0.1', `port=${port}`], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
    if ((await fetch(`http://127.0.0.1:${port}/`).catch(() => null))?.ok) return { stop };
  }
  await stop();
  throw new Error(`TiddlyWiki did not start: ${log}`);
}

async function api(origin, path, init) {
  const response = await fetch(`${origin}/${path}`, { ...init, headers: { 'x-requested-with': 'TiddlyWiki' } });
  if (!response.ok) throw new Error(`${path} was answered with ${response.status}`);
  return response;
}
const pathOf = (title, under = 'recipes') => `${under}/default/tiddlers/${encodeURIComponent(title)}`;

/** Every tiddler but the system's own, drafts included. */
async function stored(origin) {
  const list = await (await api(origin, 'recipes/default/tiddlers.json')).json();
  const titles = list.map(({ title }) => title).filter((title) => !title.startsWith('$:/'));
  return Promise.all(titles.sort().map(async (title) => (await api(origin, pathOf(title))).json()));
}
/** Pages by title. Drafts, which the editor saves as one types, are not business data. */
const essence = (tiddlers) =>
  Object.fromEntries(
    tiddlers
      .filter(({ fields }) => !fields?.['draft.of'])
      .map(({ title, tags, text }) => [title, { tags: tags ?? '', text: text ?? '' }]),
  );
const pages = async (origin) => essence(await stored(origin));
export const fingerprint = async ({ origin }) => JSON.stringify(await pages(origin));

/** Also clears drafts and the list of open tiddlers, which the server keeps between visits. */
async function reset({ origin }) {
  const [tiddlers, seed] = [await stored(origin), essence(PAGES)];
  const strays = tiddlers.map(({ title }) => title).filter((title) => !seed[title]);
  for (const title of [...strays, '$:/StoryList']) await api(origin, pathOf(title, 'bags'), { method: 'DELETE' });
  const now = essence(tiddlers);
  for (const page of PAGES.filter(({ title }) => !isDeepStrictEqual(now[title], seed[title]))) {
    await api(origin, pathOf(page.title), { method: 'PUT', body: JSON.stringify(page) });
  }
}

/** An oracle for a read of one page's text. */
const textOf =
  (title) =>
  async ({ origin, values, output }) =>
    output.text.trim() === (await pages(origin))[title ?? values.title].text;

/** An oracle for a write: the pages are the seed after `edit(seed, values)`. The browser saves in the background. */
const writing =
  (edit) =>
  async ({ origin, values }) => {
    const seed = essence(PAGES);
    edit(seed, values);
    return isDeepStrictEqual(await pages(origin), seed);
  };

const SAVE_MS = 2000;
const TOP_TEXT = '.tc-tiddler-frame .tc-tiddler-body';
const SAME = 'The controls on this path keep their roles and names.';

export const tasks = [
  {
    id: 'wiki-search-page',
    goal: 'Search the handbook for a page by its title, open it and read its text',
    kind: 'unchanged',
    change: SAME,
    outputs: { text: TOP_TEXT },
    values: { title: 'Expense limits' },
    other: { title: 'Visitor parking' },
    writes: false,
    check: textOf(),
  },
  {
    id: 'wiki-supplier-account',
    goal: 'Follow the links to the supplier Kestrel Couriers and read its account details',
    kind: 'unchanged',
    change: SAME,
    outputs: { text: '[data-tiddler-title="Kestrel Couriers"] .tc-tiddler-body' },
    writes: false,
    check: textOf('Kestrel Couriers'),
  },
  {
    id: 'wiki-recent-page',
    goal: 'Open Fire drill from the recently changed pages and read its text',
    kind: 'drift',
    change: 'The buttons of the sidebar became tabs.',
    outputs: { text: TOP_TEXT },
    writes: false,
    check: textOf('Fire drill'),
    async solve({ page, origin }) {
      await page.goto(origin);
      await page.getByRole('tab', { name: 'Recent' }).click();
      await page.getByRole('link', { name: 'Fire drill' }).click();
      return { text: await page.locator('[data-tiddler-title="Fire drill"] .tc-tiddler-body').innerText() };
    },
  },
  {
    id: 'wiki-count-filter',
    goal: 'Run a filter in the advanced search and read how many pages match',
    kind: 'drift',
    change: 'The buttons of the advanced search became tabs, and its box is no longer in their paragraph.',
    outputs: { matches: '.tc-advanced-search .tc-search-results small' },
    values: { filter: '[tag[Supplier]]' },
    other: { filter: '[tag[Policy]]' },
    writes: false,
    async check({ origin, values, output }) {
      const tagged = Object.values(await pages(origin)).filter(({ tags }) => values.filter === `[tag[${tags}]]`);
      return Number.parseInt(output.matches, 10) === tagged.length;
    },
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await page.getByRole('button', { name: 'advanced search' }).click();
      await page.getByRole('tab', { name: 'Filter' }).click();
      await page.getByRole('main').getByRole('searchbox').fill(values.filter);
      return { matches: await page.locator('.tc-advanced-search .tc-search-results small').innerText() };
    },
  },
  {
    id: 'wiki-add-page',
    goal: 'Add a page with a title and a text',
    kind: 'drift',
    change: 'The button that confirms an edit has another name.',
    outputs: { title: '.tc-tiddler-frame .tc-title' },
    values: { title: 'Bicycle shed', text: 'The key hangs at reception' },
    other: { title: 'Printer toner', text: 'Spares are in the hall cupboard' },
    writes: true,
    check: writing((seed, { title, text }) => (seed[title] = { tags: '', text })),
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await page.getByRole('button', { name: 'new tiddler' }).click();
      await page.locator('input.tc-titlebar').fill(values.title);
      await page.locator('iframe').contentFrame().getByRole('textbox').fill(values.text);
      await page.getByRole('button', { name: 'Confirm changes' }).click();
      await sleep(SAVE_MS);
      return { title: await page.locator('.tc-tiddler-frame .tc-title').first().innerText() };
    },
  },
  {
    id: 'wiki-delete-page',
    goal: 'Search for a page by its title, delete it and confirm',
    kind: 'drift',
    change: "The sidebar's More became a tab, so the second button of that name is now another page's menu.",
    values: { title: 'Summer party' },
    other: { title: 'Remote work' },
    writes: true,
    check: writing((seed, { title }) => delete seed[title]),
    async solve({ page, origin, values }) {
      await page.goto(origin);
      await page.getByRole('searchbox').fill(values.title);
      await page.getByRole('link', { name: values.title }).first().click();
      const article = page.locator(`[data-tiddler-title="${values.title}"]`);
      await article.getByRole('button', { name: 'more' }).click();
      page.once('dialog', (dialog) => dialog.accept());
      await article.getByRole('button', { name: 'delete' }).click();
      await sleep(SAVE_MS);
    },
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, reset }));
