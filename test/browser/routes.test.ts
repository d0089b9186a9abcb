import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { BrowserPool } from '../../engine/browser/pool.js';
import { replay } from '../../engine/replay/replay.js';
import type { Check } from '../../engine/skill/contract.js';
import { verify } from '../../engine/verify/verify.js';
import { redirect, serve } from '../sites/serve.js';
import { asking, click, type Draft, read, setScene } from './scene.js';

const { site, browserEnv, skill, run, writes } = await setScene();
const outside = await serve({ '*': { json: { price: 1 } } });
afterAll(() => outside.close());

const inputs = { item: 'rope & co' };
const steps: Draft[] = [
  { action: 'fill', target: { label: 'Item' }, value: '{{inputs.item}}' },
  click('Search'),
  { ...read('p'), id: 'read' },
];
const terms = { inputs: { item: { default: inputs.item } } };
const api = {
  kind: 'api',
  url: '/api?q={{inputs.item}}',
  output: { result: { path: 'price', format: '€{{value}}' } },
} as const;

beforeEach(() => {
  site.routes = {
    '/': '<form action="/find"><label>Item <input name="q"></label><button>Search</button></form>',
    '/find': ({ query }) => `<p>€${query.get('q')?.length}</p>`,
    '/api': ({ query }) => ({ json: { price: query.get('q')?.length } }),
  };
});

describe('an API route', () => {
  test('serves the call with no browser', async () => {
    const pool = new BrowserPool({ executablePath: () => Promise.reject(new Error('A browser was launched')) });
    const report = await replay({ ...browserEnv, pool }, skill(steps, terms, { fast: api }), {
      inputs,
      effects: { mode: 'stop' },
    });
    expect(report).toMatchObject({ outcome: 'passed', route: 'api', output: { result: '€9' } });
  });

  test('sends typed values, and maps a list', async () => {
    site.routes['/search'] = ({ body }) => ({ json: { hits: [{ sent: JSON.parse(body) }] } });
    const fast = {
      kind: 'api' as const,
      method: 'POST' as const,
      url: '/search',
      body: { limit: '{{inputs.limit}}', text: '"{{inputs.limit}}"' },
      output: { hits: { path: 'hits', each: { limit: 'sent.limit', text: 'sent.text' } } },
    };
    expect((await run(skill([], {}, { fast }), { inputs: { limit: 5 } })).output).toEqual({
      hits: [{ limit: 5, text: '"5"' }],
    });
  });

  test('follows no redirect off the origins, and the steps serve the call as degraded', async () => {
    site.routes['/api'] = redirect(outside.origin);
    const pricing = skill(steps, terms, { fast: api });
    const { passed, runs } = await verify(browserEnv, pricing);
    expect(runs[0]?.report).toMatchObject({
      outcome: 'passed',
      route: 'ui',
      output: { result: '€9' },
      degraded: { kind: 'fast-route' },
    });
    expect([passed, (await run(pricing, { inputs, route: 'fast' })).outcome, outside.connections()]).toEqual([
      false,
      'failed',
      0,
    ]);
  });

  test('gets the cookies of an opened page when it needs them', async () => {
    site.routes = {
      '/': { headers: { 'set-cookie': 'rate=7' } },
      '/api': ({ headers }) => ({ json: { price: headers.cookie } }),
    };
    expect((await run(skill([], terms, { fast: { ...api, browser: true } }), { inputs })).output).toEqual({
      result: '€rate=7',
    });
  });

  test('never stands in for an effect, nor makes an undeclared one', async () => {
    const fast = { ...api, method: 'POST' as const, url: '/orders' };
    const ordering = skill([click('Search', { effect: 'order' })], { effects: { order: {} } }, { fast });
    for (const each of [ordering, skill([], {}, { fast })]) {
      expect((await run(each, { route: 'fast', effects: asking() })).failure?.kind).toBe('fast-route');
    }
    expect(writes()).toEqual([]);
  });
});

test('a URL route skips to its step, and falls back when its page is gone', async () => {
  const through = (url: string) =>
    run(skill(steps, terms, { fast: { kind: 'url', url, resumeAt: 'read' } }), { inputs });
  expect(await through('/find?q={{inputs.item}}')).toMatchObject({ route: 'url', output: { result: '€9' } });
  expect(site.visits.map(({ path }) => path)).toEqual(['/find']);
  expect(await through('/gone')).toMatchObject({
    route: 'ui',
    outcome: 'passed',
    degraded: { message: expect.stringContaining('404') },
  });
});

describe('the contract', () => {
  test("binds a run to the sample with the same inputs, and to the output's schema", async () => {
    const samples = [{ name: 'rope', expect: { result: '€ 10' } }];
    const sampled = skill(steps, { ...terms, samples }, { fast: api });
    expect((await run(sampled, { inputs, route: 'fast' })).failure?.message).toContain('€9');
    expect((await run(sampled, { inputs: { item: 'axe' }, route: 'fast' })).outcome).toBe('passed');
    const typed = skill(steps, { ...terms, output: { properties: { result: { type: 'number' } } } }, { fast: api });
    expect((await run(typed, { inputs, route: 'fast' })).failure?.message).toContain('result must be number');
  });

  test('has each kind of check pass and fail', async () => {
    const pairs: [Check, Check][] = [
      [
        { check: 'output', field: 'result', matches: '^€\\d$' },
        { check: 'output', field: 'other' },
      ],
      [
        { check: 'url', contains: '{{inputs.item|form}}' },
        { check: 'url', contains: '/basket' },
      ],
      [
        { check: 'page', target: { css: 'p' }, equals: '€9' },
        { check: 'page', target: { css: 'h1' } },
      ],
      [
        { check: 'page', contains: 'Error', absent: true },
        { check: 'page', target: { css: 'p' }, absent: true },
      ],
      [
        { check: 'http', url: '/api?q=ab', field: 'price', equals: 2 },
        { check: 'http', url: outside.origin },
      ],
    ];
    const { checks } = await run(skill(steps, { ...terms, checks: pairs.flat() }), { inputs });
    expect(checks.map(({ passed }) => passed)).toEqual(pairs.flatMap(() => [true, false]));
    expect(outside.connections()).toBe(0);
  });
});
