import { describe, expect, it } from 'vitest';
import { alertOf } from '../../activities/alerts.js';
import { parseSkill } from '../../engine/skill/catalog.js';
import { isLike } from '../../engine/skill/shape.js';
import { skillFiles } from '../../engine/skill/write.js';
import { triage } from '../../engine/triage/triage.js';
import { acceptAnswers } from '../../engine/verify/accept.js';
import { withTodaysAnswer } from '../../engine/verify/stale-sample.js';
import { verify } from '../../engine/verify/verify.js';
import { asking, click, read, setScene } from '../browser/scene.js';
import { learn, today } from '../repair/healing.js';

const scene = await setScene();
const { site, browserEnv, run } = scene;

const account = (balance: string, { works = true, more = '' } = {}) => {
  const onclick = works ? `sum.textContent = '${balance}'` : '';
  site.routes['/'] =
    `<button onclick="${onclick}">Refresh</button><dl><dt>Balance</dt><dd id="sum">$0.00</dd></dl>${more}`;
};
account('$1,200.50');
const balance = await learn(scene, [click('Refresh'), read('#sum')]);
// As in a playbook whose click has no expectation: only its anchor knows what it did.
balance.playbook.steps[1].expect = undefined;
const call = async (skill, options = {}) =>
  withTodaysAnswer(browserEnv, skill, { inputs: {}, report: await run(skill, options) });

describe('a caller', () => {
  it("gets today's value, and is told that the sample differs", async () => {
    account('$1,350.75');
    const report = await call(balance);
    expect(report).toMatchObject({ outcome: 'passed', output: { result: '$1,350.75' } });
    expect([report.failure, report.warnings]).toEqual([undefined, [expect.stringContaining('belay accept test')]]);
  });

  it.each([
    ['$1,350.75', { works: false }, 'no longer does what it did'],
    ['Pending', {}, 'another kind of answer'],
    ['$9.00', { more: '<p>Available: $1,200.50</p>' }, 'still shows'],
  ])('does not get %s from a page with %j', async (value, page, message) => {
    account(value, page);
    expect(await call(balance)).toMatchObject({
      outcome: 'failed',
      failure: { message: expect.stringContaining(message) },
    });
  });

  it('gets a list that has a new first item, but not the list of another section', async () => {
    const page = (heading: string, items: string) => {
      site.routes['/'] = `<h1>Tickets</h1><h2>${heading}</h2><ul>${items}</ul>`;
    };
    page('Open', '<li>Printer jams<li>No sound');
    const open = await learn(scene, [{ action: 'extract', fields: { all: { target: { css: 'li' }, each: true } } }]);
    page('Open', '<li>Lost badge<li>Printer jams');
    expect(await call(open)).toMatchObject({ outcome: 'passed', output: { all: ['Lost badge', 'Printer jams'] } });
    page('Closed', '<li>Dead pixel<li>Slow lift');
    expect((await call(open)).outcome).toBe('failed');
  });

  it("places an order once, takes its new number but no other wording, and keeps the sample's guard", async () => {
    const order = (answer: string, total = '12') => {
      site.routes = {
        '/': `<form method="post">Total ${total} <button>Order</button></form>`,
        'POST /': `<b>${answer}</b>`,
      };
      const checks = [{ check: 'page', contains: 'Total 12', when: 'before-effect' }];
      const samples = [{ name: 'first', expect: { result: 'Order 1001 placed' }, checks }];
      const terms = { sandbox: true, effects: { order: {} }, samples };
      return call(scene.skill([click('Order', { effect: 'order' }), read('b')], terms), { effects: asking() });
    };
    expect((await order('Order 1002 placed')).outcome).toBe('passed');
    expect((await order('Order 1003 declined')).outcome).toBe('failed');
    expect((await order('Order 1004 placed', '99')).outcome).toBe('failed');
    expect(scene.writes()).toHaveLength(2);
  });
});

it('a sample whose answer has moved still fails, as stale, and is no drift', async () => {
  account('$1,350.75');
  const { passed, runs } = await verify(browserEnv, balance, { findStale: true });
  expect([passed, runs[0]?.report.failure?.stale]).toEqual([false, true]);
  const { cause, reason, report } = await triage(browserEnv, balance, { today });
  expect([cause, report.failure?.stale]).toEqual(['input', true]);
  expect(alertOf({ id: '1', key: 'skill/test', skills: ['test'], cause, reason })).toMatchObject({
    title: 'test has a stale sample',
    next: expect.stringContaining('belay accept test'),
  });
});

describe('accepting', () => {
  const CONTRACT = 'skills/test/contract.yaml';
  async function accept(skill, options = {}) {
    const files = skillFiles(skill);
    files.set(CONTRACT, files.get(CONTRACT).replace('name: first', 'name: first # Ours.'));
    const { samples, text } = await acceptAnswers(browserEnv, skill, files, options);
    return { samples, text, skill: text && parseSkill(files.set(CONTRACT, text), 'test') };
  }

  it('writes the new answer and keeps comments', async () => {
    account('$1,350.75');
    const { text, skill } = await accept(balance);
    expect(text).toContain('# Ours.');
    expect(skill.contract.samples[0].expect).toEqual({ result: '$1,350.75' });
  });

  it('is refused when a step is broken, even by force', async () => {
    account('$1,350.75', { works: false });
    expect(await accept(balance, { force: true })).toMatchObject({
      samples: [{ outcome: 'refused' }],
      text: undefined,
    });
  });

  it('loosens rows to their shape', async () => {
    const list = (...rows: string[]) => {
      const cells = rows.map((row) => `<tr><td>${row.replace(' ', '<td>')}`).join('');
      site.routes['/'] = `<table><thead><tr><th>Payee<th>Sum<tbody>${cells}</table>`;
    };
    list('Ana $12.00');
    const rows = await learn(scene, [
      { action: 'extract', fields: { rows: { target: { css: 'table' }, table: true } } },
    ]);
    list('Bo $7.50', 'Ana $12.00');
    const { skill } = await accept(rows, { shape: true });
    list('Cy $1,000.00');
    expect((await verify(browserEnv, skill)).passed).toBe(true);
    list('Cy Pending');
    expect((await verify(browserEnv, skill)).passed).toBe(false);
  });
});

it.each([
  ['-$7.00', '$1,200.50', true],
  ['1 item', '3 items', true],
  ['Delivered', 'Shipped', true],
  ['2 April 2026', '12 March 2026', true],
  ['Loading…', 'Shipped', false],
  ['$NaN', '$12', false],
  ['2026-03-01', '1200', false],
  ['12%', '$12', false],
  ['', 'Shipped', false],
])('%j is like %j: %s', (value, example, alike) => expect(isLike(value, example)).toBe(alike));
