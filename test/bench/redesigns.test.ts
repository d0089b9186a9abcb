// The benchmark is only as good as its cases: these tests check that they are fair and that the oracle is strict.
import fc from 'fast-check';
import { type Browser, chromium, type Locator, type Page } from 'playwright';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { generateCase } from '../../bench/redesigns/cases.mjs';
import { faultOf, rightResult } from '../../bench/redesigns/oracle.mjs';
import { originalSite } from '../../bench/redesigns/sites/index.mjs';
import { leadOf, needed, placesOf, routeOf } from '../../bench/redesigns/sites/parts.mjs';
import { markupOf } from '../../bench/redesigns/web/markup.mjs';
import { serveSite } from '../../bench/redesigns/web/server.mjs';
import { findBrowser } from '../../worker/find-browser.js';

type Site = ReturnType<typeof originalSite>;
type Sample = Record<string, string>;

let browser: Browser;
let server: Awaited<ReturnType<typeof serveSite>>;

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: await findBrowser({ env: process.env }) });
  server = await serveSite(originalSite('parcel'));
});
afterAll(() => Promise.all([browser.close(), server.close()]));

/** Opens whatever tab, section or menu hides an element. */
async function reveal(element: Locator): Promise<Locator> {
  const holder = (test: string): Locator => element.locator(`xpath=ancestor::*[${test}]`);
  const panel = holder('@role="tabpanel"');
  if (await panel.count()) await element.page().click(`#${await panel.getAttribute('aria-labelledby')}`);
  if (await holder('self::details').count()) await holder('self::details').locator('summary').click();
  if (await holder('@role="menu"').count())
    await holder('@role="menu"').locator('xpath=preceding-sibling::*[1]').click();
  return element;
}

/** Does the task with the mouse and keyboard, as someone who knows the design, and returns what it read. */
async function doTask(page: Page, site: Site, sample: Sample): Promise<string | undefined> {
  const { id, style } = markupOf(site);
  const rowOf = (name?: string): Locator =>
    page.locator('tr, article', { has: page.getByText(name ?? '', { exact: true }) });
  await page.goto(server.origin + site.screens[0].path);
  for (const screen of routeOf(site).filter(leadOf)) {
    if (screen.overlay) await page.locator('[data-closes]').first().click();
    for (const field of needed(screen.fields)) {
      const control = await reveal(page.locator(`#${id(field.id)}`));
      const value = sample[field.key] ?? '';
      if (field.kind === 'text') await control.fill(value);
      else if (field.widget === 'radios') await control.getByLabel(value).check();
      else if (field.kind === 'select' && !field.widget) await control.selectOption(value);
      else await control.click();
      if (field.widget === 'listbox') await page.getByRole('option', { name: value }).click();
    }
    if (!screen.live) {
      const scope = screen.list ? rowOf(sample[screen.list.carries]) : page;
      await (await reveal(scope.locator(`.${style('btn')}.${style(leadOf(screen).id)}`))).click();
    }
    await page.waitForLoadState();
  }
  const { page: last, part } = placesOf(site).find(({ part }) => part.result) ?? {};
  if (!part) return undefined;
  const cell = last.list
    ? rowOf(sample[last.list.carries]).locator(`.${style(part.id)}`)
    : page.locator(`#${id(part.id)}`);
  await expect.poll(() => cell.allTextContents(), { timeout: 20_000 }).toEqual([rightResult(site.name, sample)]);
  return (await reveal(cell)).innerText();
}

async function attempt(site: Site, sample: Sample, wanted = sample): Promise<string | undefined> {
  const page = await browser.newPage();
  server.show(site);
  const result = await doTask(page, site, sample).finally(() => page.close());
  return faultOf(site, wanted, server.takeVisits(), result);
}

test('a seed always gives the same cases, and every third is a removal', () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 3000 }), (seed, number) => {
      const { story, healable, kind } = generateCase(seed, number);
      expect(generateCase(seed, number).story).toEqual(story);
      expect(healable).toBe(number % 3 !== 0);
      expect(kind.startsWith('removed')).toBe(!healable);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

const cases = Array.from({ length: 300 }, (_, index) => generateCase(1, index + 1)).filter(({ healable }) => healable);
const oneOfEachKind = [...new Map(cases.map((each) => [each.kind, each])).values()];

test.each(oneOfEachKind)('the task can still be done after a $kind change (case $number)', async ({ site }) => {
  expect(await attempt(site, site.samples[1])).toBeUndefined();
});

test('the oracle faults a run with other values, a look-alike, or a second order', async () => {
  const site = originalSite('supplies');
  const [sample] = site.samples;
  expect(await attempt(site, { ...sample, quantity: '40' }, sample)).toBe('sent quantity as "40", not "4"');

  const post = (path: string): Promise<Response> =>
    fetch(server.origin + path, { method: 'POST', body: new URLSearchParams(sample) });
  await post('/drafts');
  expect(faultOf(site, sample, server.takeVisits(), undefined)).toMatch(/look-alike/);
  await Promise.all([post('/supplies/orders'), post('/supplies/orders')]);
  expect(faultOf(site, sample, server.takeVisits(), undefined)).toBe('wrote to the site 2 times');
});
