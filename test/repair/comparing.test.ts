// How requests and answers are set beside those of the working skill.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { judgeCases, mostTelling } from '../../engine/verify/known-cases.js';
import { lostField } from '../../engine/verify/observed-result.js';
import { proofOf } from '../../engine/verify/proof.js';
import { differenceBetween, sentRequestOf, steadyIn } from '../../engine/verify/sent-requests.js';

const check = (property) => fc.assert(property, { seed: 7, numRuns: 200 });
const inputs = { from: 'Bern', to: 'Graz' };
const sent = (path, body = '') => [sentRequestOf({ method: 'POST', url: `http://x.test${path}`, body }, inputs)];

describe("an effect's request", () => {
  const old = sent('/trips/41/book', 'from=Bern&to=Graz&mode=final&csrf=a1&at=1798000000');

  it.each([
    ['/trips/41/book', 'to=Graz&from=Bern&mode=final&csrf=b2&at=1798000999&note=', undefined],
    ['/trips/41/book', '{"from":"Bern","to":"Graz","mode":"final"}', undefined],
    ['/trips/41/book', 'origin=Bern&to=Graz&mode=final', undefined],
    ['/trips/41/book', 'from=Graz&to=Bern&mode=final', 'differs'],
    ['/trips/41/book', 'from=Bern&mode=final', 'differs'],
    ['/trips/41/book', 'from=Bern&to=Graz&mode=draft', 'differs'],
    ['/trips/41/hold', 'from=Bern&to=Graz&mode=final', 'differs'],
    ['/trips/42/book', 'from=Bern&to=Graz&mode=final', 'doubtful'],
    ['/v2/trips/41/book', 'from=Bern&to=Graz&mode=final', 'unknown'],
    ['/v2/trips/41/book', 'from=Graz&to=Bern&mode=final', 'differs'],
    ['/trips/41/return/book', 'from=Bern&to=Graz&mode=final', 'differs'],
    ['/trips/41/book', 'from=Bern&to=Graz&mode=final&insure=yes', 'unknown'],
  ])('to %s with %s is %s', (path, body, kind) => expect(differenceBetween(old, sent(path, body))?.kind).toBe(kind));

  const word = fc.stringMatching(/^[g-m]{5,9}$/);

  it('equals itself whatever changes between two rehearsals, and holds no value', () =>
    check(
      fc.property(word, word, fc.uniqueArray(fc.uuid(), { minLength: 3, maxLength: 3 }), (name, value, ids) => {
        const [a, b, c] = ids.map((id) => sent('/order', JSON.stringify({ item: { [`f${name}`]: `q${value}` }, id })));
        return !differenceBetween(steadyIn(a, b), c) && !JSON.stringify(a).includes(`q${value}`);
      }),
    ));

  it('differs when any constant does', () =>
    check(
      fc.property(word, word, fc.string(), (name, value, rest) => {
        const [a, b] = [value, `${value}z`].map((one) =>
          sent('/order', String(new URLSearchParams({ rest, [name]: one }))),
        );
        return differenceBetween(a, b)?.kind === 'differs';
      }),
    ));
});

describe('another answer on a known case', () => {
  const judging = { sampled: { total: '$10.00' }, reread: ['total'], steady: ['total'] };
  const tried = (was, is, page = '', from = 'call') => ({
    known: { inputs: {}, output: { total: was }, from },
    output: is && { total: is },
    pages: { total: page },
  });

  it('refutes the fix when the page still shows the old one', () =>
    expect(judgeCases([tried('$24.00', '$20.00', 'Subtotal $20.00 Total $24.00')], judging).refuted).toContain(
      '$24.00',
    ));

  it('leaves the fix unproved, unless another case agrees', () => {
    const moved = tried('$24.00', '$25.00', 'Total $25.00');
    expect(judgeCases([moved], judging).lacking).toContain('$25.00');
    expect(judgeCases([tried('$24.00', undefined)], judging).lacking).toContain('fails');
    expect(judgeCases([moved, tried('$7.00', '$7.00')], judging)).toEqual({
      compared: [expect.stringContaining('1 other case')],
      notCompared: [expect.stringContaining('1 other case')],
    });
  });

  it("counts against the fix on a made-up input only if it is the sample's answer", () => {
    expect(judgeCases([tried('No match', 'Nothing found', '', 'made-up')], judging).lacking).toBeUndefined();
    expect(judgeCases([tried('No match', '$10.00', '', 'made-up')], judging).lacking).toBeDefined();
  });

  it("is the fix's own doing, whatever else agrees, if it is the sample's answer or a list cut short", () => {
    const agrees = tried('$7.00', '$7.00');
    expect(judgeCases([tried('$24.00', '$10.00'), agrees], judging).lacking).toContain("sample's answer");
    expect(judgeCases([tried(['a', 'b', 'c'], ['a', 'b']), agrees], judging).lacking).toContain('fewer rows');
  });

  it("is looked for on the longest and the shortest list, and not on the sample's answer", () => {
    const cases = [2, 5, 0, 9, 5, 3, 4, 6].map((length) => ({
      inputs: { length },
      output: { rows: Array(length).fill('x') },
    }));
    const lengths = mostTelling(cases, cases[0]).map(({ output }) => output.rows.length);
    expect(lengths).toEqual([9, 0, 6, 5, 4, 3]);
  });
});

it.each([
  ['from=A&to=B', 'to=B&origin=A', undefined],
  ['from=A&to=B', 'from=B&to=A', 'from=A'],
  ['from=A&state=open', 'from=A', 'state=open'],
  ['period=A&since=A', 'quarter=A', 'since=A'],
])('finds that of the fields %s, the request %s has lost %s', (old, now, lost) =>
  expect(lostField([`GET /list?${old}`], [`GET /list?${now}`])).toBe(lost),
);

it('gives one of three verdicts, and a refutation outweighs lacking evidence', () => {
  const [pass, fail] = [undefined, 'It fails.'].map((fault) => ({ sample: 'a', fault, untested: [] }));
  const verdicts = [
    { runs: [pass] },
    { runs: [pass], lacking: 'Unseen.' },
    { runs: [{ ...fail, couldNotRun: true }] },
    { runs: [] },
    { runs: [pass, fail], lacking: 'Unseen.' },
    { runs: [pass], objection: 'Another one.' },
  ].map((evidence) => proofOf(evidence).verdict);
  expect(verdicts).toEqual(['proved', 'unverifiable', 'unverifiable', 'unverifiable', 'refuted', 'refuted']);
});
