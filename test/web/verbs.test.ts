// The library's three verbs, on the example site.
import { afterAll, beforeAll, expect, expectTypeOf, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { startSite } from '../../examples/site/server.mjs';
import { type Browser, type BrowserOptions, openBrowser } from '../../interfaces/client/browser.js';
import { call, type MessagesServer, serveMessages } from '../sites/messages.js';
import { type Fleet, openFleet } from './fleet.js';

let site: Awaited<ReturnType<typeof startSite>>;
let model: MessagesServer;
let fleet: Fleet;

beforeAll(async () => {
  site = await startSite();
  model = await serveMessages(({ tools }) =>
    call(tools?.[0]?.name ?? '', { data: { heading: 'Where is my parcel?', depot: 'Atlantis' } }),
  );
  fleet = await openFleet(0, { env: model.env });
});
afterAll(() => Promise.all([fleet.close(), model.close(), site.close()]));

async function open(path: string, options: BrowserOptions = {}): Promise<Browser> {
  const browser = await openBrowser(fleet.belay, { url: site.url + path, ...options });
  onTestFinished(() => browser.close());
  return browser;
}

async function fillAndPress(browser: Browser, values: Record<string, string>, button: string): Promise<string> {
  const { candidates } = await browser.observe();
  const idOf = (name: string): string | undefined => candidates.find((each) => each.name === name)?.id;
  const fills = Object.entries(values).map(([name, value]) => ({ action: 'fill' as const, id: idOf(name), value }));
  return (await browser.act({ steps: [...fills, { action: 'click', id: idOf(button) }] })).outcome;
}

test('observe, act and extract need no model, and a Zod schema types and checks the data', async () => {
  const browser = await open('/track');
  expect(await fillAndPress(browser, { 'Tracking number': 'LP205113' }, 'Track parcel')).toBe('done');
  const fields = { status: { target: { css: '#status' } } };
  const { data } = await browser.extract({ fields, schema: z.object({ status: z.string().toLowerCase() }) });
  expectTypeOf(data).toEqualTypeOf<{ status: string } | undefined>();
  expect(data).toEqual({ status: 'delivered' });

  const refused = await browser.extract({
    fields,
    schema: z.object({ status: z.string().refine((text) => text === 'Lost') }),
  });
  expect(refused).toMatchObject({ data: undefined, failure: { kind: 'check' } });
  expect(model.requests).toEqual([]);
});

test('an order is withheld, unless the site is said to be a sandbox', async () => {
  const values = { 'Street address': '1 Quay', Postcode: 'BS1 4RN' };
  expect(await fillAndPress(await open('/book'), values, 'Place order')).toBe('withheld');
  expect(site.orders).toEqual([]);
  expect(await fillAndPress(await open('/book', { sandbox: true }), values, 'Place order')).toBe('done');
  expect(site.orders).toHaveLength(1);
});

test('what a model extracts is charged to the caps, and a value that the page never held is flagged', async () => {
  const browser = await open('/track');
  const { data, warnings } = await browser.extract({ schema: z.object({ heading: z.string(), depot: z.string() }) });
  expect(data?.heading).toBe('Where is my parcel?');
  expect(warnings).toEqual([expect.stringContaining('Atlantis')]);
  expect(await fleet.belay.project.store.spend.total()).toBeGreaterThan(0);
});

test('it needs either an address on the web or a skill', async () => {
  await expect(openBrowser(fleet.belay, {})).rejects.toThrow('either "url" or "skill"');
  await expect(openBrowser(fleet.belay, { skill: 'any', sandbox: true })).rejects.toThrow('its contract sets');
  await expect(openBrowser(fleet.belay, { url: 'ftp://files.example' })).rejects.toThrow('http://');
});
