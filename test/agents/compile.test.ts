import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../engine/learning/compile.js';
import { editStrategy } from '../../engine/learning/notes.js';
import { compareScores } from '../../engine/learning/score.js';
import type { TracedStep } from '../../engine/learning/trace.js';
import type { Step } from '../../engine/skill/playbook.js';
import { click, type Draft, numbered, read } from '../browser/scene.js';

/** `state` stands for the page after the step. */
function traced(step: Draft, state: string, more: Partial<TracedStep> = {}): TracedStep {
  const intent = 'target' in step ? (step.target?.name ?? step.action) : step.action;
  const facts = { url: '', observation: '', requests: [], leftMark: false, durationMs: 1 };
  return { step: { id: 'x', intent, ...step } as Step, status: 'ok', state, ...facts, ...more };
}

const open = traced({ action: 'navigate', url: 'https://shop.test/' }, 'home');
const fills = (value: string): Draft => ({ action: 'fill', target: { label: 'Field' }, value });
const idsOf = (...steps: TracedStep[]) =>
  compile({ steps: [open, ...steps], inputs: {} }).map((version) => version.map(({ id }) => id).join(' '));

test('values become placeholders, in the form in which they were typed', () => {
  const steps = [
    open,
    traced(fills('09/03/2031'), 'a'),
    traced(fills('to ST BRIDES'), 'b'),
    traced({ action: 'navigate', url: 'https://shop.test/?q=St+Brides' }, 'c'),
  ];
  expect(compile({ steps, inputs: { day: '2031-03-09', port: 'St Brides' } })[0]).toMatchObject([
    { url: 'https://shop.test/' },
    { value: '{{inputs.day|date:DD/MM/YYYY}}' },
    { value: 'to {{inputs.port|upper}}' },
    { url: 'https://shop.test/?q={{inputs.port|url}}' },
  ]);
});

test('failed steps, detours and readings that were done again are dropped', () => {
  const [tidiest] = idsOf(
    traced(click('Gone'), 'home', { status: 'failed' }),
    traced(click('Help'), 'help'),
    traced(read('h1'), 'help'),
    traced({ action: 'back' }, 'home'),
    traced(click('Prices'), 'prices'),
    traced(read('b'), 'prices'),
  );
  expect(tidiest).toBe('navigate prices extract');
});

test('a step that wrote to the site, or set an input to the value that was there, is no detour', () => {
  const [tidiest] = idsOf(
    traced(fills('{{inputs.count}}'), 'home'),
    traced(click('Basket'), 'basket', { leftMark: true }),
    traced(click('Home'), 'home'),
  );
  expect(tidiest).toBe('navigate fill basket home');
});

test('a second click that changed the page is left for the verifier to settle', () => {
  expect(idsOf(traced(click('Next'), 'page 2'), traced(click('Next'), 'page 3'))).toEqual([
    'navigate next',
    'navigate next next-2',
  ]);
});

test('a step that stands in for an old one takes its id and its expectation', () => {
  const old = numbered([open.step, click('Search', { id: 'search', expect: { url: '/results' } })]);
  const steps = [{ ...open, reused: true }, traced(click('Menu'), 'menu'), traced(click('Find'), 'results')];
  expect(compile({ steps, inputs: {} }, old)[0]?.slice(1)).toMatchObject([
    { id: 'menu' },
    { id: 'search', expect: { url: '/results' } },
  ]);
});

test('whatever the doer did, ids are unique, and an effect is kept exactly once', () => {
  const step = fc.tuple(fc.constantFrom('A', 'B', '注文', 'Order'), fc.constantFrom('home', 'one', 'two'));
  const property = fc.property(fc.array(step, { maxLength: 12 }), (moves) => {
    const steps = moves.map(([name, state]) => traced(click(name, name === 'Order' ? { effect: 'order' } : {}), state));
    for (const version of compile({ steps: [open, ...steps], inputs: {} })) {
      expect(version[0]?.action).toBe('navigate');
      expect(new Set(version.map(({ id }) => id)).size).toBe(version.length);
      expect(version.filter(({ effect }) => effect)).toHaveLength(moves.some(([name]) => name === 'Order') ? 1 : 0);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('an edit of the strategy must name one place, and cannot let it grow without end', () => {
  expect(editStrategy('Open Search.\n', [{ old: 'Search', new: '$& Find' }, { new: 'Then View.' }])).toBe(
    'Open $& Find.\nThen View.\n',
  );
  expect(() => editStrategy('a a', [{ old: 'a', new: 'b' }])).toThrow('occurs 2 times');
  expect(() => editStrategy('x'.repeat(5999), [{ new: 'More.' }])).toThrow('longer than 6000');
});

test('each objective prefers its own measure, and noise in a time decides nothing', () => {
  const base = { retries: 0, durationMs: 1000, steps: 5, costUsd: 0.1 };
  const hasty = { retries: 1, durationMs: 500, steps: 4, costUsd: 0.2 };
  const objectives = ['reliability', 'latency', 'steps', 'cost'] as const;
  expect(objectives.map((objective) => compareScores(hasty, base, objective))).toEqual([1, -1, -1, 1]);
  expect(compareScores({ ...base, durationMs: 950 }, base, 'latency')).toBe(0);
});
