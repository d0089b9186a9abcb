import { createHash } from 'node:crypto';
import { unzipSync } from 'fflate';
import type { Page } from 'playwright';
import { expect, test } from 'vitest';
import { Inspection, type InspectionOptions, type Watched } from '../../engine/inspect/inspection.js';
import { pickTarget, placeIn } from '../../engine/inspect/pick.js';
import { replay } from '../../engine/replay/replay.js';
import type { Skill } from '../../engine/skill/skill.js';
import { nearestLines } from '../../interfaces/cli/nearest-lines.js';
import { asking, button, click, read, setScene } from '../browser/scene.js';
import { redirect } from '../sites/serve.js';

const CANARY = 'c4nary "p&ss"/wörd';
const { site, browserEnv, skill, run, writes } = await setScene({ BELAY_SECRET_PASSWORD: CANARY });

async function watch(one: Skill, options: InspectionOptions): Promise<Watched | undefined> {
  const inspector = new Inspection(options);
  await replay({ ...browserEnv, inspector }, one, { inputs: {}, effects: { mode: 'stop' } });
  return inspector.take(one.name).at(-1);
}

test('each near match says why it was refused', async () => {
  site.routes = {
    '/': `<button hidden>Track</button><a href="/x">Track</a><button disabled>Track it\u001b[2J</button>
      <iframe src="/inner"></iframe><p>Opening hours</p>`,
    '/inner': '<button>Track</button>',
  };
  const { nearest } = (await watch(skill([click('Track')]), { explain: true })) ?? {};
  expect(nearestLines(nearest).sort()).toEqual([
    '  button "Track it [2J": another name, not "Track"; disabled',
    '  button "Track": hidden',
    `  button "Track": in a frame (${site.origin}/inner)`,
    '  link "Track": another role: link, not button',
    'Nearest matches:',
  ]);
});

test('twins are told apart by their place, and a cover is named', async () => {
  site.routes = {
    '/': `<section><h2>Home</h2><button>Open</button></section><section style="position:relative"><h2>Work</h2>
      <button>Open</button><div style="position:absolute;inset:0">Loading</div></section>`,
  };
  expect((await watch(skill([click('Open')]), { explain: true }))?.nearest).toEqual([
    { element: 'button "Open"', place: 'Home', reasons: ['one of 2 that match'] },
    { element: 'button "Open"', place: 'Work Loading', reasons: ['one of 2 that match', 'covered by "Loading"'] },
  ]);
});

test('a trace shows the steps and the pages, and no password, cookie or token', async () => {
  const [cookie, token] = ['cookie0123456789', 'bearer0123456789'];
  const basic = Buffer.from(`ann:${CANARY}`).toString('base64');
  const escaped = CANARY.replace('&', '&amp;');
  site.routes = {
    '/': '<form method="post" action="/in"><label>Password <input type="password" name="p"></label><button>Log in</button></form>',
    'POST /in': redirect(`/home?was=${encodeURIComponent(CANARY)}`, { 'set-cookie': `sid=${cookie}` }),
    '/home': `<h1>Welcome</h1><p>${escaped}</p><p>c4n<b>ary</b>${escaped.slice(6)}</p><p>${cookie}</p><script>
      const password = new URL(location).searchParams.get('was');
      console.log(password);
      fetch('/api', { headers: { authorization: 'Basic ${basic}', 'x-api-key': '${token}' } });</script>`,
    '/api': { json: { password: CANARY, echo: token, balance: 42 } },
  };
  const steps = [
    { action: 'type', target: { label: 'Password' }, value: '{{secrets.PASSWORD}}' } as const,
    click('Log in', { expect: { request: 'GET /api' } }),
    click('Absent'),
  ];
  const watched = await watch(skill(steps, { secrets: { PASSWORD: { kind: 'text' } } }), { trace: true });
  const files = unzipSync(watched?.trace?.() ?? new Uint8Array());
  const all = Object.entries(files)
    .map(([name, content]) => `${name}\n${Buffer.from(content)}`)
    .join('\n');

  const sent = site.visits.find(({ method }) => method === 'POST')?.body ?? '';
  expect(new URLSearchParams(sent).get('p')).toBe(CANARY);
  const digest = createHash('sha1').update(sent).digest('hex');
  for (const form of ['c4n', 'wörd', 'w%C3%B6rd', basic, cookie, token, digest, 'screencast']) {
    expect(all).not.toContain(form);
  }
  for (const shown of ['step-2: click', 'Welcome', '"balance":42', 'p=[secret:PASSWORD]', 'Nothing on the page']) {
    expect(all).toContain(shown);
  }
  expect(Object.keys(files)).toEqual(expect.arrayContaining(all.match(/resources\/[\w.]+/g) ?? []));
});

test('a step with a timeout finds a target that comes after four silent seconds', async () => {
  // No page can tell that a timer of a worker is pending.
  site.routes = {
    '/': `<script>new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(1), 4000)'])))
      .onmessage = () => { document.body.innerHTML = '<p id="late">Ready</p>' }</script><body>`,
  };
  const [hasty, patient] = await Promise.all([
    run(skill([read('#late')])),
    run(skill([{ ...read('#late'), timeout: '10s' }])),
  ]);
  expect(hasty.failure?.kind).toBe('target-missing');
  expect(patient).toMatchObject({ outcome: 'passed', output: { result: 'Ready' } });
});

test('a run whose window was closed is not started again', async () => {
  site.routes = { '/': '<form method="post"><button>Order</button></form>' };
  const order = skill([click('Order', { effect: 'order' })], { effects: { order: { risk: 'write' } } });
  const inspector = new Inspection({ headed: true, pause: (session) => session.context.close() });
  const attempt = () => replay({ ...browserEnv, inspector }, order, { inputs: {}, effects: asking() });
  await expect(attempt()).rejects.toThrow('window was closed');
  await expect(attempt()).rejects.toThrow('window was closed');
  expect(writes()).toEqual([]);
});

test('a field is picked in a frame, and gets its anchor', async () => {
  site.routes = { '/': '<iframe title="Bill" src="/bill"></iframe>', '/bill': '<p id="total">42 EUR</p>' };
  const bill = skill([read('#gone')]);
  const point = (page: Page) => page.frameLocator('iframe').getByText('42').click({ force: true });
  const picked = await pickTarget(browserEnv, bill, placeIn(bill, 'step-1', 'result'), {
    onOpen: (page) => void point(page).catch(() => undefined),
  });
  expect(picked.skill.anchors.steps['step-1']?.fields?.result?.element.text).toBe('42 EUR');
  expect((await run(picked.skill)).output).toEqual({ result: '42 EUR' });
});

test('a step after an effect cannot be picked', () => {
  const order = skill([click('Order', { effect: 'order' }), click('Receipt')]);
  expect(placeIn(order, 'step-1').target).toEqual(button('Order'));
  expect(() => placeIn(order, 'step-2')).toThrow('comes after the effect order');
});
