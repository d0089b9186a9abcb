import { describe, expect, it } from 'vitest';
import { triage } from '../../engine/triage/triage.js';
import { capture } from '../../engine/verify/capture.js';
import { prove } from '../../engine/verify/prove.js';
import { click, read, setScene } from '../browser/scene.js';
import { fill, heal, learn, today } from './healing.js';

const scene = await setScene();
const { site, browserEnv, run } = scene;

const FORM =
  '<form action="/stock"><label>Part <input name="part"></label><label><input type="checkbox" name="exact" value="yes"> Exact</label><button>Search</button></form>';
const stock =
  (count) =>
  ({ query }) =>
    query.get('part') === 'bolt' ? `<p>In stock: <b id="count">${count}</b></p>` : '<p role="alert">No such part.</p>';
const routes = () => ({ '/': FORM, '/stock': stock(40) });
site.routes = routes();
const steps = [fill('Part', 'part'), { action: 'check', target: { label: 'Exact' } }, click('Search'), read('#count')];
const skill = await learn(scene, steps, { part: 'bolt' });
const failure = (part) => ({
  inputs: { part },
  failure: { kind: 'target-missing', message: 'Gone.', stepId: 'step-3' },
});

describe('triage', () => {
  it.each([
    ['healthy', {}],
    ['outage', { '/stock': { status: 503, body: 'Sorry' } }],
    ['outage', { '/': '<h1>We are down for maintenance</h1>' }],
    ['blocked', { '/': { status: 403, body: '<h1>Verify you are human</h1>' } }],
    ['auth', { '/': { status: 302, headers: { location: '/login' } }, '/login': '<input type="password">' }],
    ['input', { '/stock': stock(41) }],
    ['drift', { '/': FORM.replace('Search', 'Look up') }],
    ['drift', { '/': `${FORM.replace('Search', 'Look up')}<script src=/a.js></script>`, '/a.js': { status: 401 } }],
  ])('names the cause %s from what the site does: %j', async (cause, change) => {
    site.routes = { ...routes(), ...change };
    expect((await triage(browserEnv, skill, { today })).cause).toBe(cause);
  });

  it("blames the caller's input when the samples pass", async () => {
    site.routes = routes();
    const { cause, reason } = await triage(browserEnv, skill, { today, failure: failure('widget') });
    expect([cause, reason]).toEqual(['input', expect.stringContaining('No such part')]);
  });

  it('does not call a failure after an effect flaky because the steps before the effect pass', async () => {
    site.routes = routes();
    const ordering = structuredClone(skill);
    ordering.contract.effects = { order: { risk: 'order' } };
    ordering.playbook.steps[2].effect = 'order';
    expect(await triage(browserEnv, ordering, { today, failure: failure('bolt') })).toMatchObject({
      cause: 'drift',
      afterEffect: true,
    });
  });

  it('calls a failure that does not come back flaky, and the third at one step drift', async () => {
    site.routes = routes();
    expect((await triage(browserEnv, skill, { today, failure: failure('bolt') })).cause).toBe('flaky');
    const history = Array(3).fill([{ id: 'step-3', status: 'failed' }]);
    expect(await triage(browserEnv, skill, { today, failure: failure('bolt'), history })).toMatchObject({
      cause: 'drift',
      intermittent: true,
    });
  });

  it('blames the site for inputs that worked before, though the sample passes', async () => {
    site.routes = { '/': '<form action=/stock><label>Part <input name=part></label><button>Find</button></form>' };
    site.routes['/stock'] = ({ query }) => (query.get('part') === 'washer' ? '<dd>6 left' : '<p id=level>4 in stock');
    const reading = await learn(scene, [fill('Part', 'part'), click('Find'), read('#level')], { part: 'bolt' });
    const failed = { inputs: { part: 'washer' }, failure: { kind: 'target-missing', message: 'Gone' } };
    expect((await triage(browserEnv, reading, { today, failure: failed })).cause).toBe('input');
    expect((await triage(browserEnv, reading, { today, failure: { ...failed, workedBefore: true } })).cause).toBe(
      'drift',
    );
  });

  it('waits for a cross-origin frame that comes late, and starts no heal', async () => {
    const other = site.origin.replace('127.0.0.1', 'localhost');
    const page = (delay) =>
      `<script>setTimeout(() => document.write('<iframe title="Rates" src="${other}/rates"></iframe>'), ${delay})</script>`;
    site.routes = { '/': `<iframe title="Rates" src="${other}/rates"></iframe>`, '/rates': '<b id="rate">1.08</b>' };
    const fields = { rate: { target: { css: '#rate', frame: { css: 'iframe' } } } };
    const framed = await learn(scene, [{ action: 'extract', fields }], {}, { origins: [site.origin, other] });
    site.routes['/'] = page(3000);
    expect((await heal(scene, framed)).cause).toBe('healthy');
  });

  it('stops a run whose target by position now matches the neighbouring control', async () => {
    const page = (...names) =>
      `<div id="bar">${names.map((name) => `<button onclick="fetch('/${name}')">${name}</button>`).join('')}</div>`;
    site.routes = { '/': page('Weekly', 'Monthly'), '*': '' };
    const learnt = await learn(scene, [click('Weekly')]);
    learnt.playbook.steps[1].target = { css: '#bar > :first-child' };
    site.routes['/'] = page('Monthly', 'Weekly');
    expect((await run(learnt)).failure.kind).toBe('wrong-target');
    expect(site.visits.map(({ path }) => path)).not.toContain('/Monthly');
  });
});

describe('the proof', () => {
  async function candidateWith(change) {
    site.routes = { ...routes(), '/': FORM.replace('Search', 'Look up') };
    const renamed = skill.playbook.steps.map((step) =>
      step.id === 'step-3' ? { ...step, target: { role: 'button' } } : step,
    );
    const draft = { ...skill, playbook: { ...skill.playbook, steps: change(renamed) } };
    const { playbook, anchors } = await capture(browserEnv, draft, { inputs: { part: 'bolt' } });
    return { ...skill, playbook, anchors };
  }

  it('refuses a fix that passes the checks but skips what an old step did', async () => {
    const candidate = await candidateWith((all) => all.filter(({ action }) => action !== 'check'));
    expect((await run(candidate, { inputs: { part: 'bolt' } })).outcome).toBe('passed');
    expect(await prove(browserEnv, skill, candidate)).toMatchObject({
      proved: false,
      reason: expect.stringContaining('skips'),
    });
  });

  it("refuses a fix that writes the sample's value in place of the input", async () => {
    const candidate = await candidateWith((all) => all.map((step) => (step.value ? { ...step, value: 'bolt' } : step)));
    expect((await prove(browserEnv, skill, candidate)).reason).toContain('{{inputs.part}}');
  });

  it('refuses a fix when the old playbook works again', async () => {
    const candidate = await candidateWith((all) => all);
    site.routes = routes();
    expect(await prove(browserEnv, skill, candidate)).toMatchObject({ proved: false, oldFails: false });
  });
});
