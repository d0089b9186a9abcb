import { createRequire } from 'node:module';
import { join } from 'node:path';
import type axe from 'axe-core';
import { type Browser, chromium, type Page } from 'playwright';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { pathTo } from '../../interfaces/web/pages/format.js';
import { type Dashboard, serveDashboard } from '../../interfaces/web/server.js';
import { findBrowser } from '../../worker/find-browser.js';
import { type Fleet, MARKUP, nameOf, openFleet, runOf } from './fleet.js';

const FAILED_RUN = pathTo('runs', `${nameOf(0)}/broken`);
const TOKEN = 'a-token-for-these-tests';
const POLL = { timeout: 60_000 };

let browser: Browser;
let page: Page;
let fleet: Fleet;
let dashboard: Dashboard;
const scriptErrors: string[] = [];

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: await findBrowser({ env: process.env }) });
  page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript({ path: createRequire(import.meta.url).resolve('axe-core/axe.min.js') });
  page.on('pageerror', ({ message }) => scriptErrors.push(message));
  await page.setContent('<h1>Supplier portal</h1><input value="A-1042"> <button>Find</button>');
  fleet = await openFleet(1000, { picture: await page.screenshot({ type: 'jpeg' }) });
  dashboard = await serveDashboard(fleet.belay, { port: 0 });
});
afterAll(async () => {
  await browser.close();
  await dashboard.close();
  await fleet.close();
});

const visit = (path: string, { url } = dashboard) => page.goto(url + path);
const mainText = async (): Promise<string> => (await page.locator('main').innerText()).replace(/\s+/g, ' ');
const skillsShown = (): Promise<string[]> =>
  page.getByRole('region', { name: 'Skills' }).locator('.first').allInnerTexts();

/** What axe-core objects to, in light and in dark. With BELAY_TEST_SCREENSHOTS, a folder, it also keeps pictures. */
async function violations(name: string): Promise<string[]> {
  const found: string[] = [];
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const folder = process.env.BELAY_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: name !== 'fleet' });
    const rules = colorScheme === 'dark' ? { runOnly: ['color-contrast', 'link-in-text-block'] } : {};
    const results = await page.evaluate(
      (options) => (window as unknown as { axe: typeof axe }).axe.run(options),
      rules,
    );
    found.push(...results.violations.map(({ id, nodes }) => `${colorScheme}: ${id}: ${nodes[0]?.html}`));
  }
  return [...found, ...scriptErrors.splice(0)];
}

async function serveAnother(skills: number, token?: string): Promise<Dashboard & { fleet: Fleet }> {
  const other = await openFleet(skills);
  const server = await serveDashboard(other.belay, { port: 0, token });
  onTestFinished(() => server.close().finally(other.close));
  return { ...server, fleet: other };
}

describe('each page shows its record, and passes axe-core in light and dark', () => {
  test.each([
    ['fleet', '/', ['1,000 skills', 'Outage on portal-2.example', '#412', '1 to 50 of 1,000']],
    ['skill', pathTo('skills', nameOf(0)), ['In review', '0 * * * * UTC', 'Find']],
    ['run', FAILED_RUN, ['Expected the page shows "Done"', `Happened The page shows ${MARKUP}`, 'Blocked: origin']],
    ['heal', '/heals/first', ['Cause Drift', 'Two buttons are equally', 'Passed 3 of 3', 'Before', 'After']],
    ['learning', '/learnings/loop', ['Steps 14 → 6', 'A survey covers', '- Use the search box. + Open /orders']],
    ['approvals', '/approvals', ['asks for approval', 'Pays the wages.', 'reference A-1042']],
    ['heals', '/heals', ['Needs a person', 'The Reference field is gone.']],
    ['missing', '/skills/nothing', ['There is no skill named nothing']],
  ])('%s', async (name, path, texts) => {
    expect((await visit(path))?.status()).toBe(name === 'missing' ? 404 : 200);
    for (const text of texts) expect(await mainText()).toContain(text);
    expect(await violations(name)).toEqual([]);
  });
});

test('a run shows its screenshots, says which have expired, and links to its workflow', async () => {
  await visit(FAILED_RUN);
  const image = page.getByAltText('The page after: Open the portal');
  await expect.poll(() => image.evaluate(({ naturalWidth }: HTMLImageElement) => naturalWidth), POLL).toBe(1280);
  await expect.poll(() => page.locator('[data-expired]').count(), POLL).toBe(1);
  expect(await page.getByRole('link', { name: 'Open in Temporal' }).getAttribute('href')).toBe(
    'https://temporal.example/namespaces/default/workflows/fleet%2Frun%2Fbroken',
  );
});

test('1,000 skills are listed worst first, and can be paged, filtered and searched while typing', async () => {
  await visit('/');
  expect((await skillsShown()).slice(0, 3)).toEqual([nameOf(1), nameOf(2), nameOf(0)]);
  await page.getByRole('link', { name: 'Next' }).click();
  await page.getByText('51 to 100 of 1,000').waitFor();
  await page.getByRole('link', { name: 'Need attention' }).click();
  await expect.poll(skillsShown, POLL).toEqual([nameOf(1), nameOf(2)]);

  await visit('/');
  await page.getByRole('searchbox').pressSequentially('Permit 99');
  await expect.poll(async () => (await skillsShown()).length, POLL).toBe(2);
  await page.keyboard.type('7');
  await expect.poll(skillsShown, POLL).toEqual(['renew-permit-997']);
  await page.keyboard.type('x');
  await page.getByText('No skill matches').waitFor();
});

test('a page follows the store by itself, and leaves an open dialog as it was typed', async () => {
  await visit(pathTo('skills', nameOf(500)));
  await page.getByRole('button', { name: 'Run now' }).click();
  await page.getByLabel('reference').fill('B-77');
  await fleet.belay.project.store.runs.put([runOf(nameOf(500), 'new', { outcome: 'failed' })]);
  await expect.poll(() => page.locator('.title').innerText(), POLL).toContain('Failing');
  await page.keyboard.type('1');
  expect(await page.getByLabel('reference').inputValue()).toBe('B-771');
  expect(await violations('dialog')).toEqual([]);
});

test('asking for a skill with no model says what is missing, in the dialog', async () => {
  await visit('/learnings');
  await page.getByRole('button', { name: 'New skill' }).click();
  await page.getByLabel('Name').fill('find-invoice');
  await page.getByLabel('Start address').fill(dashboard.url);
  await page.getByLabel('Goal').fill('Find an invoice');
  await page.getByRole('button', { name: 'Start learning' }).click();
  await expect.poll(() => page.locator('dialog .problem').innerText(), POLL).toContain('ANTHROPIC_API_KEY');
});

test('a phone needs no sideways scrolling', async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  onTestFinished(() => page.setViewportSize({ width: 1280, height: 800 }));
  for (const path of ['/?q=payroll-4', '/heals/first', FAILED_RUN]) {
    await visit(path);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  }
  expect(await violations('phone')).toEqual([]);
});

test('an empty project says how to begin, a bad skill says why, and a lost store or server shows', async () => {
  const server = await serveAnother(0);
  await visit('/', server);
  expect(await mainText()).toContain('belay import FILE');
  expect(await violations('empty')).toEqual([]);
  for (const section of ['Runs', 'Heals', 'Learning', 'Approvals']) {
    await page.getByRole('navigation').getByRole('link', { name: section }).click();
    expect(await mainText()).toMatch(/No runs|No heals|No learning loops|Nothing waits/);
  }

  server.fleet.repository.commit({ 'skills/typo/contract.yaml': 'version: 1\ngaol: x\n' });
  await visit('/skills/typo', server);
  await expect.poll(mainText, POLL).toContain('gaol');

  await server.fleet.belay.project.store.close();
  await page.getByRole('heading', { name: 'Something is wrong' }).waitFor();
  expect(await violations('error')).toEqual([]);
  await server.close();
  await page.getByText('Offline').waitFor();
});

test('with a token, a browser signs in once and lands on the page that it asked for', async () => {
  const server = await serveAnother(1, TOKEN);
  await visit('/approvals', server);
  expect(await page.content()).not.toContain('acme');
  expect(await violations('sign-in')).toEqual([]);
  await page.getByLabel('Token').fill(TOKEN);
  await page.keyboard.press('Enter');
  await page.getByText('Nothing waits for approval').waitFor();

  await page.context().clearCookies();
  await page.getByLabel('Token').fill('a guess');
  await page.keyboard.press('Enter');
  expect(await page.getByRole('alert').innerText()).toBe('That is not the token.');
});
