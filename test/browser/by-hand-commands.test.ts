// The commands get a remote browser, so that the test can play the person with no display.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright';
import { afterAll, expect, test } from 'vitest';
import { type CliResult, runCli, startCli } from '../harness/cli.js';
import { eventually } from '../harness/eventually.js';
import { scratchRepository } from '../harness/repository.js';
import { redirect, serve } from '../sites/serve.js';
import { startRemoteBrowser } from './remote.js';

const site = await serve({
  '/': '<form method="post"><label>Note <input></label><button>Send</button></form>',
  'POST /': redirect('/in', { 'set-cookie': 'id=1' }),
  '/in': '<h1>Welcome</h1>',
});
const remote = await startRemoteBrowser();
const login = {
  steps: [{ id: 'open', intent: 'Open', action: 'navigate', url: site.origin }],
  loggedIn: { text: 'Welcome' },
};
const repository = scratchRepository({
  'belay.yaml': { version: 1, project: 'by-hand', browser: { cdp: remote.endpoint }, sites: { shop: { login } } },
});
afterAll(() => Promise.all([remote.close(), site.close()]).then(repository.remove));

async function drive(args: string[], work: (page: Page) => Promise<void>): Promise<CliResult> {
  const command = startCli(repository.root, [...args, '--json']);
  await eventually(
    'the window',
    () => command.printed().includes('in the browser') || command.process.exitCode !== null,
  );
  const page = remote.context.pages().findLast((open) => open.url().startsWith(site.origin));
  if (page) await work(page);
  return command.ended;
}

test('belay record writes a skill, declares the effect that it met, and does not repeat it', async () => {
  const { code, json } = await drive(['record', site.origin, '--name', 'note'], async (page) => {
    await page.getByLabel('Note').fill('Hello');
    await page.getByText('Send').click();
    await page.getByText('Welcome').waitFor();
    await page.close();
  });
  expect({ code, json }).toMatchObject({
    code: 0,
    json: { skill: 'note', verified: false, inputs: { note: 'Hello' } },
  });
  expect(readFileSync(join(repository.root, 'skills/note/contract.yaml'), 'utf8')).toContain('risk: send');
  expect(site.visits.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test('belay login saves a session, and suggests the site that was meant', async () => {
  const { json } = await drive(['login', 'shop'], (page) => page.getByText('Send').click({ noWaitAfter: true }));
  expect(json).toEqual({ account: 'shop/default', saved: true });
  expect(await runCli(repository.root, ['login', 'shpo'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"shop"'),
  });
});
