import { randomUUID } from 'node:crypto';
import { TOTP } from 'otpauth';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { memoryVault } from '../../engine/browser/saved-login.js';
import { runStep } from '../../engine/replay/interpreter.js';
import { openSession } from '../../engine/replay/open-session.js';
import { Site } from '../../engine/skill/site.js';
import type { Skill } from '../../engine/skill/skill.js';
import { observeMasked } from '../../engine/verbs/observe.js';
import { redirect, serve } from '../sites/serve.js';
import { click, type Draft, numbered, read, setScene } from './scene.js';

const PASSWORD = 'c4nary &"pass/+é';
const SEED = 'JBSWY3DPEHPK3PXP';
const env = {
  BELAY_SECRET_PASSWORD: PASSWORD,
  BELAY_SECRET_PREFIX: 'c4nary',
  BELAY_SECRET_CODE: SEED,
  BELAY_SECRET_OLD: 'stale-one',
};
const { site, browserEnv, skill, run, writes } = await setScene(env);
const partner = await serve();
afterAll(() => partner.close());

const type = (label: string, secret: string): Draft => ({
  action: 'fill',
  target: { label },
  value: `{{secrets.${secret}}}`,
});
const FORM = `<form method="post" action="/login"><label>Password <input type="password" name="password"></label>
  <label>Code <input name="code"></label><button>Log in</button></form>`;

describe('a shared login', () => {
  let cookie: string;

  function member(account?: string, login: object = {}): Skill {
    const steps = numbered([type('Password', 'PASSWORD'), type('Code', 'CODE'), click('Log in')], 'login');
    const shared = Site.parse({
      login: { steps, loggedIn: { text: 'Welcome' }, secrets: { PASSWORD: {}, CODE: { kind: 'totp' } }, ...login },
      accounts: { old: { secrets: { PASSWORD: 'OLD' } } },
    });
    return { ...skill([read('h1')], { site: 'shop', account }), site: shared };
  }

  beforeEach(() => {
    cookie = `id=${randomUUID()}`;
    browserEnv.logins = memoryVault();
    site.routes = {
      '/': ({ headers }) => (headers.cookie === cookie ? '<h1>Welcome</h1>' : FORM),
      '/login': ({ body }) => {
        const sent = new URLSearchParams(body);
        const codeFits = new TOTP({ secret: SEED }).validate({ token: sent.get('code') ?? '' }) !== null;
        return sent.get('password') === PASSWORD && codeFits
          ? redirect('/', { 'set-cookie': cookie })
          : `<p>Wrong password</p>${FORM}`;
      },
    };
  });

  test('is saved encrypted and reused, and ten runs that find it expired cause one login', async () => {
    expect((await run(member(), { exploring: true })).output).toEqual({ result: 'Welcome' });
    expect((await run(member())).outcome).toBe('passed');
    expect(writes()).toHaveLength(1);
    const saved = (await browserEnv.logins?.get('shop/default')) ?? '';
    expect(saved + Buffer.from(saved, 'base64').toString()).not.toContain(cookie.slice(3));

    cookie = `id=${randomUUID()}`;
    const reports = await Promise.all(Array.from({ length: 10 }, () => run(member())));
    expect(reports.map(({ outcome }) => outcome)).toEqual(Array(10).fill('passed'));
    expect(writes()).toHaveLength(2);
  });

  test.each([
    ['says so', { rejected: { text: 'Wrong password' } }],
    ['only asks again', {}],
  ])('pauses the account after one rejected password, on a site that %s', async (_, login) => {
    const reports = await Promise.all([1, 2].map(() => run(member('old', login))));
    expect(reports.map(({ failure }) => failure?.kind)).toEqual(['password-rejected', 'password-rejected']);
    expect(await browserEnv.logins?.paused('shop/old')).toContain('rejected');
    expect(writes()).toHaveLength(1);
  });

  test('does not pause the account for an outage, or for a login page that has changed', async () => {
    site.routes['/login'] = { status: 503, body: FORM };
    expect((await run(member())).failure?.kind).toBe('login');
    site.routes['/'] = FORM.replace('Log in', 'Enter');
    expect((await run(member())).failure).toMatchObject({ kind: 'target-missing', inLogin: true, stepId: 'login-2' });
    expect(await browserEnv.logins?.paused('shop/default')).toBeUndefined();
  });
});

describe('a secret', () => {
  const secrets = { PASSWORD: {} };

  test('that the page echoes appears in no report or observation, in any encoding', async () => {
    site.routes = {
      '/': `<form action="/echo"><label>Password <input type="password" name="p"></label><button>Go</button></form>`,
      '/echo': ({
        query,
      }) => `<title>${query.get('p')}</title><p role="alert">${query.get('p')}</p><input aria-label="Again" value='${query.get('p')}'>
        <script>fetch('/api', { method: 'POST', headers: { 'x-pair': btoa('me:c4nary') }, body: JSON.stringify(document.title) })</script>`,
      '/api': ({ body }) => ({ json: { body } }),
    };
    const echoing = skill([type('Password', 'PASSWORD'), click('Go'), read('p')], {
      secrets,
      checks: [{ check: 'output', field: 'result', equals: 'x' }],
    });
    const { screenshot: _, ...report } = await run(echoing, { keepBodies: true });
    const session = await openSession(browserEnv, echoing, { inputs: {}, effects: { mode: 'stop' } });
    for (const step of echoing.playbook.steps) await runStep(session, step);
    const everything = JSON.stringify([report, await observeMasked(session, { fidelity: 'full' })]);
    await session.close();

    expect(report.output).toEqual({ result: '[secret:PASSWORD]' });
    expect(report.traffic.at(-1)?.responseBody).toContain('[secret:PASSWORD]');
    expect(everything).not.toMatch(/c4nary|pass\/|pass%2F|bWU6YzRuYXJ5/i);
  });

  test('is painted over in screenshots, in a field, a text and a frame', async () => {
    const picture = async (text: string): Promise<string> => {
      const fixed = 'style="display: block; width: 300px; height: 30px"';
      site.routes = {
        '/': `<input ${fixed} value="${text}"><p ${fixed}>Key: ${text}</p><iframe src="/in"></iframe>`,
        '/in': `<b ${fixed}>${text}</b>`,
      };
      return Buffer.from((await run(skill([]), { screenshots: true })).screenshot ?? []).toString('base64');
    };
    const [first, second, harmless] = [await picture('c4nary'), await picture('stale-one'), await picture('visible')];
    expect([first === second, first === harmless]).toEqual([true, false]);
  });

  test('is typed only on its own origins, even where the browser may go', async () => {
    partner.routes['/'] = `<label>Password <input oninput="fetch('/typed')"></label>`;
    site.routes['/'] = `<iframe src="${partner.origin}"></iframe>`;
    const contract = { secrets, origins: [site.origin, partner.origin] };
    const inFrame: Draft = {
      action: 'fill',
      target: { label: 'Password', frame: { css: 'iframe' } },
      value: '{{secrets.PASSWORD}}',
    };
    for (const step of [
      inFrame,
      { action: 'navigate', url: `${partner.origin}/typed?{{secrets.PASSWORD}}` } as const,
    ]) {
      expect((await run(skill([step], contract))).withheld).toMatchObject({
        kind: 'destination',
        reason: expect.stringContaining('PASSWORD'),
      });
    }
    expect(partner.visits.map(({ path }) => path)).not.toContain('/typed');
  });

  test('is not resolved from an input that looks like its placeholder, and is named when it is missing', async () => {
    site.routes['/'] = `<label>Note <input oninput="out.textContent = value"></label><p id="out">`;
    const noting = skill([{ action: 'fill', target: { label: 'Note' }, value: '{{inputs.note}}' }, read('#out')], {
      secrets,
    });
    expect((await run(noting, { inputs: { note: '{{secrets.PASSWORD}}' } })).output).toEqual({
      result: '{{secrets.PASSWORD}}',
    });
    await expect(run(skill([type('Note', 'PIN')], { secrets: { PIN: {} } }))).rejects.toThrow('Set BELAY_SECRET_PIN');
  });
});
