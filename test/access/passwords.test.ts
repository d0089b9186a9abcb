import { describe, expect, it, onTestFinished } from 'vitest';
import { logInByHand } from '../../engine/browser/login-by-hand.js';
import { adopt } from '../../engine/import/adopt.js';
import { convertRecording } from '../../engine/import/convert.js';
import { readEvidence } from '../../engine/replay/failure-cause.js';
import { readBack } from '../../engine/replay/replay.js';
import { lintSettings, lintSkill } from '../../engine/skill/lint.js';
import { reviewSafety } from '../../engine/skill/review.js';
import { Settings } from '../../engine/skill/settings.js';
import { Site } from '../../engine/skill/site.js';
import { skillFiles } from '../../engine/skill/write.js';
import { click, read, setScene } from '../browser/scene.js';
import { serve } from '../sites/serve.js';
import { CHALLENGES, isAna, PASSWORD } from './guarded-site.js';

const { site, browserEnv, skill, run } = await setScene({
  BELAY_SECRET_GATE: PASSWORD,
  BELAY_SECRET_OLD: 'last-years',
});
const ana = (secret = 'GATE') => [{ username: 'ana', password: `{{secrets.${secret}}}` }];
const staff = (secret?: string) => Site.parse({ origins: [site.origin], httpCredentials: ana(secret) });
const challenge = (scheme) => ({ status: 401, headers: { 'www-authenticate': CHALLENGES[scheme] }, body: '<b>No</b>' });
const guard = (scheme = 'Basic') => {
  site.routes['*'] = (visit) => {
    if (!isAna(scheme, visit)) return challenge(scheme);
    return visit.path === '/api' ? { json: { stock: 40 } } : `<b>40</b> <i>${visit.headers.authorization}</i>`;
  };
};
const fast = { kind: 'api', method: 'GET', url: `${site.origin}/api`, output: { result: { path: 'stock' } } };

describe('HTTP authentication', () => {
  it.each(['Basic', 'Digest'])('%s lets in pages, http checks and API routes', async (scheme) => {
    guard(scheme);
    const checks = [{ check: 'http', url: '/api', field: 'stock', equals: 40 }];
    const stock = { ...skill([read('b')], { checks }, { fast }), site: staff() };
    expect(await run(stock, { route: 'ui' })).toMatchObject({ outcome: 'passed', output: { result: '40' } });
    expect(await run(stock, { route: 'fast' })).toMatchObject({ outcome: 'passed', output: { result: 40 } });
  });

  it('lets in a read-back and a person who logs in by hand', async () => {
    guard();
    const ordering = skill([click('Order', { id: 'order', expect: { readBack: { url: '/orders', text: '40' } } })]);
    expect(await readBack(browserEnv, { ...ordering, site: staff() }, 'order', {})).toBe(true);
    const login = { account: 'staff/default', url: site.origin, origins: [site.origin], loggedIn: { css: 'i' } };
    expect(await logInByHand(browserEnv, { ...login, site: staff() })).toBe(true);
  });

  it("masks the password, and keeps it from an origin that is only the contract's", async () => {
    guard();
    const other = await serve({ '*': challenge('Basic') });
    onTestFinished(other.close);
    const steps = [read('i'), { action: 'navigate', url: other.origin }];
    const report = await run({ ...skill(steps, { origins: [other.origin] }), site: staff() });
    expect(report.output.result).toContain('[secret:GATE]');
    expect(report.failure?.message).toContain(`${other.origin} asks for an HTTP password. Set httpCredentials`);
    expect(other.visits.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it('names the setting when there is none, and takes no refusal for drift', async () => {
    guard();
    const none = await run(skill([read('b')]));
    const wrong = await run({ ...skill([read('b')]), site: staff('OLD') });
    const api = await run(skill([], {}, { fast }), { route: 'fast' });
    site.routes['/'] = '<button onclick="location = \'/stock\'">Stock</button>';
    const later = await run({ ...skill([click('Stock'), read('b')]), site: staff('OLD') });
    const laterNone = await run(skill([click('Stock'), read('b')]));
    expect(laterNone.failure?.message).toContain('Set httpCredentials');
    expect(none.failure?.message).toContain('Set httpCredentials');
    expect(api.failure?.message).toContain('Set httpCredentials');
    expect(wrong.failure).toMatchObject({ kind: 'password-rejected', message: expect.stringContaining('refused') });
    expect(later.failure?.message).toContain('refused the user name and password');
    expect([none, wrong, later].map((report) => readEvidence(report).cause)).toEqual(['auth', 'auth', 'auth']);
  });
});

describe('an imported script', () => {
  const options = { name: 'stock', outputs: { stock: 'b' } };
  const convert = (script: string) => convertRecording('stock.ts', script, options);
  const given = `{ httpCredentials: { username: 'ana', password: '${PASSWORD}' } }`;
  const inAddress = site.origin.replace('//', `//ana:${encodeURIComponent(PASSWORD)}@`);

  it.each([
    `test.use(${given}); await page.goto('${site.origin}/');`,
    `const context = await browser.newContext(${given}); await page.goto('${site.origin}/');`,
    `await page.goto('${inAddress}/');`,
  ])('keeps its password as a secret: %#', (script) => {
    const { skill: made, recordedSecrets } = convert(script);
    expect(made.contract.httpCredentials).toEqual([{ ...ana('HTTP_PASSWORD')[0], origins: [site.origin] }]);
    expect(recordedSecrets).toEqual({ HTTP_PASSWORD: PASSWORD });
    expect(lintSkill(made)).toEqual([]);
    expect([...skillFiles(made).values()].join()).not.toContain('c0rrect');
  });

  it('is replayed with that password', async () => {
    guard();
    const adopted = await adopt({ ...browserEnv, env: {} }, convert(`await page.goto('${inAddress}/');`));
    expect(adopted.skill.contract.samples[0]?.expect).toEqual({ stock: '40' });
  });

  it('keeps its client certificate, which the review then shows', () => {
    const files = `certPath: 'me.pem', keyPath: 'me.key', passphrase: process.env.KEY_PASS`;
    const { skill: made } = convert(
      `test.use({ clientCertificates: [{ origin: 'https://a.test', ${files} }] }); await page.goto('https://a.test/');`,
    );
    expect(made.contract.clientCertificates).toEqual([
      { certPath: 'me.pem', keyPath: 'me.key', passphrase: '{{secrets.KEY_PASS}}', origins: ['https://a.test'] },
    ]);
    expect(reviewSafety(undefined, made).map(({ message }) => message)).toEqual([
      'It may show the client certificate me.pem to https://a.test.',
    ]);
  });
});

it('lint refuses a password in clear, one with nowhere to go, and one that a contract takes from its site', () => {
  const settings = (entry) => ({ version: 1, sites: { staff: { httpCredentials: [entry] } } });
  expect(Settings.safeParse(settings({ username: 'ana', password: 'hunter2' })).success).toBe(false);
  expect(lintSettings(Settings.parse(settings(ana()[0])))[0]?.message).toContain('Say where this is sent');
  const taking = {
    ...skill([], { origins: ['https://a.test', site.origin], secrets: { GATE: {} }, httpCredentials: ana() }),
    site: staff(),
  };
  expect(lintSkill(taking)[0]?.message).toContain("The secret GATE is the site's");
});
