// The same data in another format gives the old output, and other data does not.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { reformatting } from '../../engine/repair/reformatting.js';
import { respelled } from '../../engine/repair/respelling.js';
import { convert } from '../../engine/replay/values.js';
import { fill } from '../../engine/skill/placeholders.js';
import { clearSpellingOf, readDay, writeDay } from '../../engine/skill/spellings.js';

const check = (property) => fc.assert(property, { seed: 7, numRuns: 100 });
const days = fc
  .date({ min: new Date('1970-01-01'), max: new Date('2099-12-31'), noInvalidDate: true })
  .map((date) => date.toISOString().slice(0, 10));
const formats = fc.constantFrom('YYYY-MM-DD', 'DD/MM/YYYY', 'MM/DD/YYYY', 'DD.MM.YYYY', 'D MMMM YYYY', 'MMM D, YYYY');

describe('a day', () => {
  it('is read as it was written', () =>
    check(fc.property(days, formats, (day, format) => readDay(writeDay(day, format), format) === day)));

  it('is never taken for another when its format is not known', () =>
    check(fc.property(days, formats, (day, format) => (clearSpellingOf(writeDay(day, format))?.day ?? day) === day)));

  it.each([
    ['21/03/2026', '', { type: 'date' }, '2026-03-21'],
    ['2026-03-21', '', { placeholder: 'mm/dd/yyyy' }, '03/21/2026'],
    ['04/03/2026', 'dd/mm/yyyy', { type: 'date' }, '2026-03-04'],
    ['04/03/2026', '', { type: 'date' }, undefined],
    ['Lisbon', 'dd/mm/yyyy', { type: 'date' }, undefined],
  ])('typed as %s under the hint "%s" goes into %j as %s', (day, placeholder, attributes, typed) => {
    const value = respelled('{{inputs.day}}', { day }, { attributes: { placeholder } }, { attributes });
    expect(value && fill(value, { inputs: { day } })).toBe(typed);
  });
});

describe('a value in a new format', () => {
  it.each([
    ['left-pad: ^2.3.0', 'left-pad@^2.3.0', 'a-b-c: ~1.0', 'a-b-c@~1.0'],
    ['Priya', '"Priya"', 'Mei Tanaka', '"Mei Tanaka"'],
    ['Ng, Ann', 'Ann Ng', 'Lund, Bo', 'Bo Lund'],
    ['March 4, 2026', '04/03/2026', 'December 25, 2027', '25/12/2027'],
    ['£2,062', '2062.00', '£7.5', '7.50'],
    ['1.234,50 €', '€1,234.50', '12,00 €', '€12.00'],
  ])('%s gives %s, and so %s gives %s', (shown, old, later, wanted) => {
    const reading = reformatting(shown, old);
    expect([shown, later].map((text) => convert(text, reading, 'value'))).toEqual([old, wanted]);
  });

  it.each([
    ['3 closed', '3 open'],
    ['-5', '5'],
    ['5000%', '5000'],
    ['€2,062', '£2,062'],
    ['< 5 days', '> 5 days'],
    ['1.5 kg', '1-5 kg'],
    ['03/03/2026', '2026-03-03'],
    ['62.0', '62.00'],
  ])('%s is not taken for %s', (shown, old) => expect(reformatting(shown, old)).toBeUndefined());

  it.each([
    ['£2,062', '2062.00', '£0.1255'],
    ['£2,062', '2062.00', '€5'],
    ['Ng, Ann', 'Ann Ng', 'van Dijk, Bo'],
    ['March 4, 2026', '04/03/2026', 'yesterday'],
  ])('learned from %s and %s stops at %s', (shown, old, later) => {
    const reading = reformatting(shown, old);
    expect(() => convert(later, reading, 'value')).toThrow(`value is "`);
  });
});
