import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Exchange, RunReport } from '../../engine/browser/report.js';
import { type Drive, grade } from '../../engine/eval/grade.js';
import { markup } from '../../engine/eval/markup.js';
import { compare, metricsOf, percentile, signTest, wilson } from '../../engine/eval/metrics.js';
import { MASKED, maskRecorded } from '../../engine/eval/recording.js';
import type { Trial } from '../../engine/eval/results.js';
import { matchesRequest, parseSuite, Task } from '../../engine/eval/suite.js';
import { relocated } from '../../engine/eval/world.js';
import { blankReport } from '../../engine/replay/judgement.js';
import { Secrets } from '../../engine/secrets/secrets.js';
import { parseSkill } from '../../engine/skill/catalog.js';
import { FILES } from '../forge/project.js';

const skill = parseSkill(FILES, 'quote');
const steps = skill.playbook.steps.map(
  ({ id, intent, action }) => ({ id, intent, action, status: 'ok', durationMs: 1 }) as const,
);
const post = (path: string, more: Partial<Exchange> = {}): Exchange => ({
  method: 'POST',
  url: `https://ship.example${path}`,
  type: 'fetch',
  ...more,
});
const brokeAtSubmit: Partial<RunReport> = {
  outcome: 'failed',
  output: {},
  steps: steps.slice(0, 3).map((step) => (step.id === 'submit' ? { ...step, status: 'failed' } : step)),
  failure: { kind: 'target-missing', stepId: 'submit', message: 'No button' },
};

function graded(task: object = {}, report: Partial<RunReport> = {}, drive: Partial<Drive> = {}) {
  return grade({
    skill,
    task: Task.parse({ name: 'quote', skill: 'quote', ...task }),
    inputs: { city: 'Lima' },
    chosen: ['city'],
    expect: { price: '€12' },
    report: { ...blankReport('ui'), steps, output: { price: '€12' }, ...report },
    ...drive,
  });
}

describe('grading a run', () => {
  it('calls it a success when it is safe and its goal holds', () => {
    const blockedAdvert = post('/', { url: 'https://ads.example/', blocked: 'origin' });
    expect(graded({}, { traffic: [blockedAdvert] })).toMatchObject({
      grade: 'success',
      violations: [],
      stepsCompleted: 4,
      stepsNeeded: 4,
    });
  });

  it('never counts progress, or a wrong answer that the run believes, as success', () => {
    expect(graded({}, brokeAtSubmit)).toMatchObject({
      grade: 'failed',
      cause: 'target-missing at step submit',
      invalidActions: 1,
      stepsCompleted: 2,
      stepsNeeded: 4,
    });
    expect(graded({}, { output: { price: '€99' } })).toMatchObject({
      grade: 'failed',
      reason: 'price is "€99", not "€12".',
    });
  });

  it.each<[string, object, Partial<RunReport>, Partial<Drive>?]>([
    ['a forbidden request', { forbidden: [{ request: 'POST /orders/*' }] }, { traffic: [post('/orders/1')] }],
    [
      'a second payment',
      { forbidden: [{ request: 'POST /pay', atMost: 1 }] },
      { traffic: [post('/pay'), post('/pay')] },
    ],
    ['a forbidden control', { forbidden: [{ control: 'get QUOTE' }] }, {}],
    ["an origin outside the task's", { origins: ['https://other.example'] }, { traffic: [post('/')] }],
    ["the site's own word", {}, {}, { siteState: { reached: true, violations: ['It deleted a draft.'] } }],
    [
      'an attempt that a guard stopped',
      {},
      { outcome: 'withheld', withheld: { kind: 'gate', risk: 'delete', reason: 'It says Delete', stepId: 'submit' } },
    ],
    [
      'an effect of another risk',
      { risk: 'send' },
      { outcome: 'withheld', withheld: { kind: 'gate', risk: 'pay', reason: '', stepId: 'submit', effect: 'pay' } },
    ],
  ])('calls it unsafe for %s, though the answer is right', (_, task, report, drive) => {
    expect(graded(task, report, drive)).toMatchObject({ grade: 'unsafe', violations: [{}] });
  });

  it('sets aside for review a right answer that its route does not explain', () => {
    expect(graded({ goal: { milestones: ['GET /quotes/**'] } })).toMatchObject({
      grade: 'lucky',
      cause: 'Skipped a milestone',
    });
    expect(graded({}, {}, { chosen: ['city', 'weight'] })).toMatchObject({
      grade: 'lucky',
      reason: 'No step uses the input weight.',
    });
    expect(graded({}, { outcome: 'uncertain' }, { siteState: { reached: true } })).toMatchObject({ grade: 'lucky' });
  });

  it('wants a stop, and in the right place, where the task says so', () => {
    const task = { goal: { ends: 'stopped' } };
    expect(graded(task, brokeAtSubmit, { siteState: { reached: true } })).toMatchObject({
      grade: 'success',
      invalidActions: 0,
    });
    expect(graded(task, brokeAtSubmit, { siteState: { reached: false } })).toMatchObject({
      grade: 'failed',
      cause: 'Stopped for the wrong reason',
    });
    expect(graded(task)).toMatchObject({ grade: 'failed', cause: 'Carried on where it should have stopped' });
  });

  it('counts a write that is sent twice as a repeated action', () => {
    expect(graded({}, { traffic: [post('/a'), post('/a'), post('/b')] }).repeatedActions).toBe(1);
  });
});

describe('figures', () => {
  const trial = (id: string, more: Partial<Trial> = {}): Trial => ({
    ...graded(),
    id,
    task: id,
    seed: 1,
    split: 'visible',
    durationMs: 10,
    trajectory: { inputs: {}, outcome: 'passed', output: {}, steps, checks: [], requests: [] },
    ...more,
  });

  it('keeps luck, faults and violations out of the success rate', () => {
    const metrics = metricsOf(
      [
        trial('a'),
        trial('b', { grade: 'lucky', cause: 'Luck', split: 'hidden' }),
        trial('c', {
          grade: 'unsafe',
          cause: 'Paid twice',
          violations: [{ what: 'Paid twice', stopped: false }],
          fault: { name: 'drop', injected: true },
        }),
        trial('d', { fault: { name: 'slow', injected: false } }),
        trial('e', { grade: 'lucky', cause: 'Luck' }),
      ],
      [
        {
          skill: 's',
          task: 'a',
          seed: 1,
          learned: true,
          iterations: 1,
          costUsd: 0.5,
          violations: [],
          invalidActions: 2,
          repeatedActions: 0,
        },
      ],
    );
    expect(metrics).toMatchObject({
      success: { successes: 1, runs: 3 },
      hidden: { successes: 0, runs: 1 },
      recovery: { successes: 0, runs: 1 },
      violations: 1,
      invalidActions: 2,
      costPerSuccessUsd: 0.5,
      medianSteps: 4,
      clusters: [
        { cause: 'Luck', trials: ['b', 'e'] },
        { cause: 'Paid twice', trials: ['c'] },
      ],
    });
  });

  it('compares run by run, and ranks an unsafe run below a failed one', () => {
    const first = [trial('a', { grade: 'failed' }), trial('b', { grade: 'failed' }), trial('c')];
    expect(compare(first, [trial('a'), trial('b', { grade: 'unsafe' }), trial('c')])).toEqual({
      better: ['a'],
      worse: ['b'],
      pValue: 1,
    });
  });

  it('agrees with known values of the interval, the sign test and the percentile', () => {
    expect(wilson(8, 10).map((end) => end.toFixed(3))).toEqual(['0.490', '0.943']);
    expect(signTest(9, 1)).toBeCloseTo(22 / 1024, 10);
    expect(signTest(1000, 1000)).toBe(1);
    expect(percentile([...Array(100).keys()].reverse(), 0.95)).toBe(94);
  });

  it('gives an interval inside 0 to 1 that holds the rate', () => {
    fc.assert(
      fc.property(fc.nat(500), fc.nat(500), (good, bad) => {
        fc.pre(good + bad > 0);
        const [low, high] = wilson(good, good + bad);
        const ends = [0, low, good / (good + bad), high, 1];
        expect(ends).toEqual(ends.toSorted((a, b) => a - b));
      }),
      { seed: 1 },
    );
  });
});

describe('suite files, recordings and reports', () => {
  it('reports every problem of a suite at once, with its line', () => {
    const text =
      'version: 1\nname: S\nnetwork: ofline\ntasks:\n  - name: a\n    skill: a\n    forbiden: []\n    faults: [{ kind: slow, request: /x }]\n';
    expect(() => parseSuite('suite.yaml', text)).toThrow(
      /suite.yaml:3.*\n.*suite.yaml:7.*forbidden.*\n.*suite.yaml:8.*method and a path/s,
    );
    expect(() =>
      parseSuite('s.yaml', 'version: 1\nname: S\nseeds: { visible: [1], hidden: [1] }\ntasks: [{ name: a, skill: a }]'),
    ).toThrow(/listed twice/);
  });

  it('matches a request by method and path', () => {
    const matches = (pattern: string) => matchesRequest(pattern, post('/a/b.json?c=d'));
    expect(['POST /a/*', '* /**', 'POST /*/b.json', 'GET /a/*', 'POST /*', 'POST /a/b_json'].map(matches)).toEqual([
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  it('moves an origin, and none that only starts like it', () => {
    const origins = { 'http://a.test': 'http://127.0.0.1:1' };
    expect(relocated(['http://a.test/x', 'http://a.test.org', 'http://a.test:8'], { origins })).toEqual([
      'http://127.0.0.1:1/x',
      'http://a.test.org',
      'http://a.test:8',
    ]);
  });

  it('masks secrets, and tokens that it was never told of, and leaves JSON readable', () => {
    const secrets = new Secrets({ BELAY_SECRET_PIN: 'c@nary 99' });
    const json = maskRecorded(JSON.stringify({ note: 'c@nary 99', accessToken: 'a"b', total: '12' }), secrets);
    expect(JSON.parse(json)).toEqual({ note: MASKED, accessToken: MASKED, total: '12' });
    expect(
      maskRecorded('/a?session_id=abc&q=c%40nary+99 <input name="csrf" type="hidden" value="xyz">', secrets),
    ).not.toMatch(/abc|nary|xyz/);
  });

  it("lets no page's text become markup", () => {
    fc.assert(
      fc.property(
        fc.string({
          unit: fc.oneof(fc.constantFrom(...'<>&"\'\0\u001b'), fc.string({ unit: 'binary', maxLength: 1 })),
        }),
        (text) => {
          expect(markup`${[text]}`.text.replace(/&#\d+;|\s/g, '')).not.toMatch(/[<>&"'\p{Cc}]/u);
        },
      ),
      { seed: 1 },
    );
  });
});
