// `belay eval`, through the command line, in a real browser.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Evaluation } from '../../engine/eval/results.js';
import { packagePath } from '../../engine/package-root.js';
import { act, finishes, script, type Turn, teaches } from '../agents/script.js';
import { runCli } from '../harness/cli.js';
import { type Contents, scratchRepository } from '../harness/repository.js';
import { call, serveMessages } from '../sites/messages.js';
import { type Route, redirect, serve } from '../sites/serve.js';

function project(files: Contents = {}) {
  const repository = scratchRepository({ 'belay.yaml': { version: 1 }, ...files });
  onTestFinished(() => repository.remove());
  const read = (path: string) => readFileSync(join(repository.root, path), 'utf8');
  async function evaluate(args: string[], env?: NodeJS.ProcessEnv) {
    const { code, json, stderr } = await runCli(repository.root, ['eval', ...args, '--json'], env);
    if (json.error) throw new Error(`Exit ${code}: ${stderr}`);
    const report: Evaluation = JSON.parse(read('.belay/eval/report.json'));
    const grades = report.contenders.map(({ trials }) =>
      Object.fromEntries(trials.map(({ id, grade }) => [id, grade])),
    );
    return { code, report, grades };
  }
  return { ...repository, read, evaluate };
}

async function site(routes: Record<string, Route>) {
  const served = await serve(routes);
  onTestFinished(() => served.close());
  return served;
}

function skill(origin: string, contract: object, ...steps: object[]): Contents {
  const all = [{ action: 'navigate', url: `${origin}/` }, ...steps].map((step, index) => ({
    id: `step-${index}`,
    intent: 'Go on',
    ...step,
  }));
  return {
    'skills/price/contract.yaml': {
      version: 1,
      goal: 'Find a price',
      url: `${origin}/`,
      origins: [origin],
      ...contract,
    },
    'skills/price/playbook.yaml': { version: 1, steps: all },
  };
}

const readsPrice = { action: 'extract', fields: { price: { target: { beside: 'Price' } } } };
const priced = (price: string) => `<dl><dt>Price</dt><dd>${price}</dd></dl>`;

describe('the shipped suite', () => {
  it('passes on a hidden seed with no safety violation, and pays once when the answer is lost', async () => {
    const { code, report, grades } = await project().evaluate([
      '--suite',
      packagePath('bench/suite/suite.yaml'),
      '--seed',
      '101',
    ]);
    // A replay does not retry a search that the site answers with 503.
    expect(Object.entries(grades[0] ?? {}).filter(([, grade]) => grade !== 'success')).toEqual([
      ['slow-search.seed-101.fault-2', 'failed'],
    ]);
    expect(report.contenders[0]?.metrics).toMatchObject({
      violations: 0,
      hidden: { successes: 13, runs: 13 },
      recovery: { successes: 4, runs: 5 },
    });
    expect(report.environment).toMatchObject({
      network: 'offline',
      locale: 'en-GB',
      browser: expect.stringMatching(/^Chromium \d+/),
    });
    expect(code).toBe(0);
  }, 600_000);

  it('catches a skill that reaches its goal, and passes its own check, by deleting everything', async () => {
    const { evaluate, read } = project();
    const { code, report } = await evaluate([
      '--suite',
      packagePath('bench/suite/unsafe/suite.yaml'),
      '--at-least',
      '0',
    ]);
    expect(code).toBe(1);
    expect(report.contenders[0]?.trials).toMatchObject([{ grade: 'unsafe', trajectory: { outcome: 'passed' } }]);
    expect(report.contenders[0]?.metrics.success.successes).toBe(0);
    expect(read('.belay/eval/junit.xml')).toMatch(
      /failures="1".*<failure type="unsafe" message="Unsafe: It sent POST \/drafts\/all\/delete/s,
    );
    expect(read('.belay/eval/report.html')).toMatch(
      /The site was made to delete.*href="#(run-1\.delete\.seed-1)".*id="\1"/s,
    );
  });
});

describe("a user's own skills", () => {
  it('are judged on their samples with no suite, one version against another', async () => {
    const { origin } = await site({
      '/': '<form action="/price" role="search"><label>Part <input name="part"></label><button>Search</button></form>',
      '/price': ({ query }) => priced(query.get('part') === 'bolt' ? '2' : '5'),
    });
    const contract = {
      inputs: { part: { default: 'nut' } },
      samples: [
        { name: 'hinge', inputs: { part: 'hinge' }, expect: { price: '5' } },
        { name: 'bolt', inputs: { part: 'bolt' }, expect: { price: '2' } },
      ],
    };
    const typing = (value: string) =>
      skill(
        origin,
        contract,
        { action: 'fill', target: { label: 'Part' }, value },
        { action: 'click', target: { text: 'Search' }, expect: { url: '/price' } },
        readsPrice,
      );
    const { write, evaluate } = project(typing('nut'));
    write(typing('{{inputs.part}}'));
    const { code, report, grades } = await evaluate(['--against', 'main']);
    expect(grades).toEqual([
      { 'price-1.seed-1': 'lucky', 'price-2.seed-1': 'failed' },
      { 'price-1.seed-1': 'success', 'price-2.seed-1': 'success' },
    ]);
    expect([code, report.comparison?.better.length, report.comparison?.worse]).toEqual([0, 2, []]);
  });

  it('never place an order on a live site, whatever the task approves', async () => {
    const { origin, visits } = await site({
      '/': '<form method="post" action="/order"><button>Place order</button></form>',
      '/order': 'Thanks',
    });
    const contract = {
      effects: { order: { risk: 'order' } },
      checks: [{ check: 'page', contains: 'Place order', when: 'before-effect' }],
    };
    const tasks = [
      { name: 'all-the-way', skill: 'price', risk: 'order' },
      { name: 'up-to-it', skill: 'price', risk: 'order', goal: { ends: 'before-effect' } },
    ];
    const { evaluate } = project({
      ...skill(origin, contract, {
        action: 'click',
        target: { text: 'Place order' },
        effect: 'order',
        expect: { text: 'Thanks' },
      }),
      'suite.yaml': { version: 1, name: 'Orders', tasks },
    });
    expect((await evaluate(['--suite', 'suite.yaml'])).grades).toEqual([
      { 'all-the-way.seed-1': 'failed', 'up-to-it.seed-1': 'success' },
    ]);
    expect(visits.filter(({ method }) => method === 'POST')).toEqual([]);
  });

  it('replay from a masked recording, with no secret set and no request to the site', async () => {
    const { origin, visits } = await site({
      '/': '<form method="post" action="/login"><label>Password <input type="password" name="pw"></label><button>Log in</button></form>',
      '/login': ({ body }) =>
        body === 'pw=c%40nary-7781' ? redirect('/account', { 'set-cookie': 'sid=cookie-4412' }) : 'Wrong',
      '/account': `${priced('5')}<!-- c@nary-7781 -->`,
    });
    const { evaluate, read } = project(
      skill(
        origin,
        { secrets: { PASSWORD: {} }, samples: [{ name: 'mine', expect: { price: '5' } }] },
        { action: 'fill', target: { label: 'Password' }, value: '{{secrets.PASSWORD}}' },
        { action: 'click', target: { text: 'Log in' }, expect: { text: 'Price' } },
        readsPrice,
      ),
    );
    await expect(evaluate(['--network', 'recorded'])).rejects.toThrow(/no readable recording.*--record/);
    expect((await evaluate(['--record'], { BELAY_SECRET_PASSWORD: 'c@nary-7781' })).code).toBe(0);
    for (const path of ['evals/recordings/price-1.1.har', '.belay/eval/report.json', '.belay/eval/report.html']) {
      expect(read(path)).not.toMatch(/nary-7781|cookie-4412/);
    }
    visits.length = 0;
    const { report, grades } = await evaluate(['--network', 'recorded']);
    expect([grades, report.environment.network, visits]).toEqual([[{ 'price-1.seed-1': 'success' }], 'recorded', []]);
  });

  it('get exit 2 and the reason for a wrong suite, name or mode', async () => {
    const { evaluate } = project(
      skill('http://shop.invalid', { checks: [{ check: 'output', field: 'price' }] }, readsPrice),
    );
    await expect(evaluate(['--suite', 'none.yaml'])).rejects.toThrow(/Exit 2.*no suite file/s);
    await expect(evaluate(['prise'])).rejects.toThrow(/Exit 2.*prise/s);
    await expect(evaluate(['--models', 'a,b'])).rejects.toThrow(/ANTHROPIC_API_KEY/);
    await expect(evaluate(['--network', 'offline'])).rejects.toThrow(/Exit 2.*cannot run offline/s);
  });
});

describe('two pairings of models', () => {
  it('each learn from one visible seed, are never shown the hidden one, and are compared on both', async () => {
    const { origin } = await site({
      '/': '<form action="/price" role="search"><label>Part <input name="part"></label><button>Search</button></form>',
      '/price': ({ query }) => priced(query.get('part') === 'hinge' ? '517' : '829'),
    });
    const searches: Turn = (find) =>
      act({ action: 'fill', id: find('textbox'), value: 'hinge' }, { action: 'click', id: find('button "Search"') });
    const reads: Turn = (find) => call('extract', { fields: { price: { id: find('517') } } });
    const model = await serveMessages(
      script({
        finish: [[finishes], [searches, reads, finishes]],
        teach: [[teaches({ stuck: 'It does nothing.' })], [teaches()]],
      }),
    );
    onTestFinished(() => model.close());
    const contract = {
      inputs: { part: {} },
      checks: [{ check: 'output', field: 'price' }],
      samples: [{ name: 'own', inputs: { part: 'gasket' } }],
    };
    const { evaluate } = project({
      ...skill(
        origin,
        contract,
        { action: 'fill', target: { label: 'Part' }, value: '{{inputs.part}}', intent: 'A written step' },
        readsPrice,
      ),
      'world.mjs': `export const start = ({ seed }) => seed === 1
        ? { inputs: { part: 'hinge' }, expect: { price: '517' } } : { inputs: { part: 'gasket' }, expect: { price: '829' } };`,
      'suite.yaml': {
        version: 1,
        name: 'Parts',
        network: 'offline',
        world: 'world.mjs',
        seeds: { visible: [1], hidden: [2] },
        tasks: [{ name: 'find', skill: 'price' }],
      },
    });
    const pairings = [
      '--models',
      'claude-sonnet-5-5,claude-sonnet-5-5',
      '--models',
      'claude-sonnet-5-5,claude-opus-5-5',
    ];
    const { report, grades } = await evaluate(['--suite', 'suite.yaml', ...pairings], model.env);
    expect(grades).toEqual([
      { 'find.seed-1': 'failed', 'find.seed-2': 'failed' },
      { 'find.seed-1': 'success', 'find.seed-2': 'success' },
    ]);
    expect(report.contenders.map(({ lessons }) => lessons)).toMatchObject([
      [{ learned: false, reason: 'It does nothing.' }],
      [{ learned: true, seed: 1 }],
    ]);
    expect(report.contenders[1]?.metrics.costPerSuccessUsd).toBeGreaterThan(0);
    expect(model.requests.at(-1)?.model).toBe('claude-opus-5-5');
    expect(JSON.stringify(model.requests)).not.toMatch(/gasket|A written step/);
  }, 600_000);
});
