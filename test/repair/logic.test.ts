import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compareRequests, signatureOf } from '../../engine/anchors/requests.js';
import { areOpposed, textLikeness } from '../../engine/anchors/words.js';
import { hasWords } from '../../engine/browser/page/text.js';
import { parseNumber } from '../../engine/skill/numbers.js';
import { fill, generalise } from '../../engine/skill/placeholders.js';
import { reconcile } from '../../engine/triage/reconcile.js';

const check = (property) => fc.assert(property, { seed: 7, numRuns: 200 });
const word = fc.stringMatching(/^[a-z]{3,8}$/);

describe('texts', () => {
  it('scores any two between 0 and 1', () =>
    check(fc.property(fc.string(), fc.string(), (a, b) => textLikeness(a, b) >= 0 && textLikeness(a, b) <= 1)));

  it('puts a synonym above a stranger, and knows opposites', () => {
    expect(textLikeness('Search', 'Find')).toBeGreaterThan(textLikeness('Search', 'Share'));
    expect([areOpposed('Next page', 'Previous page'), areOpposed('Next page', 'Next')]).toEqual([true, false]);
  });

  it('never finds an id inside a longer one', () =>
    check(
      fc.property(
        fc.nat(),
        fc.nat(9),
        (id, digit) => hasWords(`Order A-${id} sent`, `a-${id}`) && !hasWords(`A-${id}${digit}`, `A-${id}`),
      ),
    ));

  it('gets a text back after its inputs became placeholders', () =>
    check(
      fc.property(fc.array(word), word, word, (words, a, b) => {
        const text = [a, ...words, b].join(' ');
        return fill(generalise(text, { a, b }), { inputs: { a, b } }) === text;
      }),
    ));

  it('leaves a value that looks like a placeholder as text', () => {
    const scope = { inputs: { note: '{{secrets.KEY}}' }, secret: () => 'leaked' };
    expect(fill('{{inputs.note}}', scope)).toBe('{{secrets.KEY}}');
  });

  it('reads amounts as four countries write them', () =>
    check(
      fc.property(
        fc.integer({ min: -1e9, max: 1e9 }),
        fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH'),
        (cents, locale) => {
          const text = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 }).replace('’', "'");
          return parseNumber(`Total: ${text} EUR`) === cents / 100;
        },
      ),
    ));
});

describe('requests', () => {
  it('have the same signature whatever the inputs, tokens and times', () =>
    check(
      fc.property(word, fc.uuid(), fc.integer({ min: 1000 }), (city, token, id) => {
        const request = {
          method: 'POST',
          url: `http://x.test/v1/trips/${id}?t=${id}`,
          requestBody: JSON.stringify({ to: `${city}x9`, token }),
        };
        return signatureOf(request, { city: `${city}x9` }) === 'POST /v1/trips/*?to={{inputs.city}}';
      }),
    ));

  it.each([
    ['POST /orders?q={{inputs.a}}', 'POST /v2/orders?q={{inputs.a}}', 'same'],
    ['POST /orders?q={{inputs.a}}', 'POST /drafts?q={{inputs.a}}', 'moved'],
    ['GET /quote?q={{inputs.a}}', 'GET /pallet-quote?q={{inputs.a}}', 'moved'],
    ['POST /refund?q={{inputs.a}}', 'GET /refund?q={{inputs.a}}', 'other'],
    ['GET /fares?to={{inputs.a}}', 'GET /fares?to={{inputs.b}}&from={{inputs.a}}', 'conflict'],
  ])('%s against %s is %s', (old, now, verdict) => expect(compareRequests(old, now)).toBe(verdict));
});

describe('reconciling', () => {
  const skill = (verifiedAt) => ({ playbook: { verifiedAt, steps: [{ id: 'a' }, { id: 'b', optional: true }] } });
  const runs = (count, a, b) =>
    Array(count).fill([
      { id: 'a', status: a },
      { id: 'b', status: b },
    ]);

  it('changes nothing when the runs match the playbook', () =>
    expect(reconcile(skill('2026-01-01'), runs(30, 'ok', 'ok'), '2026-01-30')).toEqual({
      careful: false,
      stale: false,
    }));

  it('is careful with a draft, and with a skill unverified for 30 days', () => {
    expect(reconcile(skill(undefined), [], '2026-01-31')).toEqual({ careful: true, stale: false });
    expect(reconcile(skill('2026-01-01'), [], '2026-01-31')).toEqual({ careful: true, stale: true });
  });

  it('names a step that keeps needing retries, or is always skipped', () => {
    const ailing = (recent) => reconcile(skill('2026-01-01'), recent, '2026-01-02').ailing;
    expect(ailing(runs(3, 'retry', 'ok'))).toMatchObject({ stepId: 'a', kind: 'retried' });
    expect(ailing(runs(20, 'ok', 'skipped'))).toMatchObject({ stepId: 'b', kind: 'skipped' });
    expect(ailing([...runs(19, 'ok', 'skipped'), ...runs(1, 'ok', 'ok')])).toBeUndefined();
  });
});
