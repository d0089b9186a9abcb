import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { logInByHand } from '../../engine/browser/login-by-hand.js';
import type { HandOptions } from '../../engine/browser/window.js';
import { adopt } from '../../engine/import/adopt.js';
import { record } from '../../engine/import/by-hand/record.js';
import { draftSkill } from '../../engine/import/draft.js';
import { Site } from '../../engine/skill/site.js';
import { redirect } from '../sites/serve.js';
import { click, numbered, read, setScene } from './scene.js';

const { site, browserEnv, skill, run, writes } = await setScene();

/** Playwright's mouse and keyboard give the page the same trusted events as a person's. */
async function asPerson<T>(
  start: (options: HandOptions) => Promise<T>,
  drive: (page: Page) => Promise<unknown>,
): Promise<T> {
  let driving: Promise<unknown> | undefined;
  const stop = new AbortController();
  const onOpen = (page: Page): void => {
    driving = drive(page);
    driving.catch(() => stop.abort());
  };
  const result = await start({ onOpen, signal: stop.signal });
  await driving;
  return result;
}

test('a demonstration becomes a skill that replays with other inputs, and holds no password', async () => {
  site.routes = {
    '/': `<form action="/find"><label>PIN <input type="password"></label><label>City <input name="city"></label>
      <label>Size <select name="size"><option>Small<option>Large</select></label><label><input type="checkbox" name="sea"> Sea view</label><button>Search</button></form>`,
    '/find': ({ query }) => `<p id="found">${query.get('city')}, ${query.get('size')}, ${query.get('sea')}</p>`,
  };
  const demonstration = await asPerson(
    (options) => record(browserEnv.pool, site.origin, options),
    async (page) => {
      await page.getByLabel('PIN').pressSequentially('s3cret-pin');
      await page.getByLabel('Size').press('ArrowDown');
      await page.getByText('Sea view').click();
      await page.getByLabel('City').pressSequentially('Oslo');
      await page.keyboard.press('Enter');
      await page.waitForURL(/find/);
      await page.close();
    },
  );
  expect(demonstration.moves.map(({ step }) => step.action)).toEqual([
    'navigate',
    'fill',
    'select',
    'check',
    'fill',
    'press',
  ]);

  const { skill: made } = await adopt(
    browserEnv,
    draftSkill(demonstration, { name: 'rooms', outputs: { found: '#found' } }),
  );
  expect(JSON.stringify(made)).not.toContain('s3cret');
  browserEnv.env = { BELAY_SECRET_PIN: '4711-other' };
  expect((await run(made, { inputs: { city: 'Bergen', size: 'Small' } })).output).toEqual({
    found: 'Bergen, Small, on',
  });
});

test('a recording follows frames, dialogs, tabs and typed addresses', async () => {
  site.routes = {
    '/': '<iframe title="Tools" src="/tools"></iframe><a href="/help" target="_blank">Help</a>',
    '/tools': `<button onclick="prompt('Title?')"><b>Rename</b></button>`,
    '/help': '<button>Got it</button>',
    '/end': '<button>End</button>',
  };
  const { moves } = await asPerson(
    (options) => record(browserEnv.pool, site.origin, options),
    async (page) => {
      page.on('dialog', (dialog) => dialog.accept('Plan'));
      await page.frameLocator('iframe').getByText('Rename').click();
      const [tab] = await Promise.all([page.waitForEvent('popup'), page.getByText('Help').click()]);
      await tab.getByText('Got it').dblclick();
      await page.goto(`${site.origin}/end`);
      await page.getByText('End').click();
      await Promise.all([tab.close(), page.close()]);
    },
  );
  expect(moves.map(({ step }) => step)).toMatchObject([
    { action: 'navigate' },
    { action: 'click', target: { role: 'button', name: 'Rename', frame: {} }, dialog: { accept: true, text: 'Plan' } },
    { action: 'click', expect: { newTab: true } },
    { action: 'double-click', target: { name: 'Got it' } },
    { action: 'switch-tab', tab: 0 },
    { action: 'navigate', url: `${site.origin}/end` },
    { action: 'click', target: { name: 'End' } },
  ]);
});

test('a login by hand serves the runs that could not log in alone', async () => {
  site.routes = {
    '/': ({ headers }) =>
      headers.cookie ? '<h1>Welcome</h1>' : '<form method="post"><input type="password"><button>Log in</button></form>',
    'POST /': redirect('/', { 'set-cookie': 'id=1' }),
  };
  const loggedIn = { text: 'Welcome' };
  const shared = Site.parse({ login: { steps: numbered([click('Log in', { actor: 'human' })]), loggedIn } });
  const member = { ...skill([read('h1')], { site: 'shop' }), site: shared };
  expect((await run(member)).failure).toMatchObject({
    kind: 'login',
    message: expect.stringContaining('belay login shop'),
  });

  const start = (options: HandOptions) =>
    logInByHand(browserEnv, { account: 'shop/default', url: site.origin, origins: [site.origin], loggedIn }, options);
  expect(await asPerson(start, (page) => page.close())).toBe(false);
  expect(await asPerson(start, (page) => page.getByText('Log in').click())).toBe(true);
  site.visits.length = 0;
  expect((await run(member)).output).toEqual({ result: 'Welcome' });
  expect([site.visits.length, writes()]).toEqual([1, []]);
});
