import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { functionsFor } from '../../engine/export/script-functions.js';
import { convert } from '../../engine/replay/values.js';
import { type Notation, parseNumber, readNumber } from '../../engine/skill/numbers.js';

const seeded = { seed: 11, numRuns: 600 };
const locales = fc.constantFrom(
  ...'en en-IN de de-CH de-AT fr es es-MX pt-BR it nl sv nb pl ru tr ja zh ko he ar-EG fa bn mr my th-u-nu-thai'.split(
    ' ',
  ),
);
const [de, en] = [{ languages: ['de'] }, { languages: ['en'] }];

const READ: [string, number, Notation?][] = [
  ['($123.45)', -123.45],
  ['Balance: $(1,200.00)', -1200],
  ['(1,234)', -1234, { negative: 'brackets' }],
  ['Inbox (5)', 5],
  ['–5', -5],
  ['− 1 234,5 kr', -1234.5],
  ['-US$ 5', -5],
  ['CHF-1’200.50', -1200.5],
  ['1.234,50-', -1234.5],
  ['12.50- EUR', -12.5],
  ['12,- €', 12],
  ['5-star', 5],
  ['80.00 DR', -80, { negative: 'DR' }],
  ['80.00 CR', 80, { negative: 'DR' }],
  ['1.015 €', 1015, de],
  ['1,015 kg', 1.015, de],
  ['1.015', 1.015, en],
  ['1.015', 1015, { ...en, locale: 'de' }],
  ['1,015', 1015],
  ['0.125', 0.125, de],
  ['$.50', 0.5],
  ['Rs.500', 500],
  ['12,34,567', 1234567],
  ['١٢٬٣٤٥٫٦', 12345.6],
  ['－１２３円', -123],
  ['1.2k', 1200],
  ['$4.1bn', 4.1e9],
  ['3 Mio. €', 3e6, de],
  ['1.5万円', 15000, { languages: ['ja'] }],
  ['5 m', 5],
  ['5 min', 5],
  ['12 kg', 12],
  ['80 m²', 80],
  ['12.5%', 12.5],
  ['1.5e-3', 0.0015],
  ['#42', 42],
];
const REFUSED: [string, string, Notation?][] = [
  ['1.015', 'locale'],
  ['1.015 €', 'locale', en],
  ['$1,234', 'locale', de],
  ['1.015', 'locale', { languages: ['de', 'en'] }],
  ['1.5', 'unknown locale', { locale: 'no such' }],
  ['(5)', 'negative: brackets'],
  ['Shipping ($5.00)', 'negative: brackets'],
  ['80.00 CR', 'negative: DR'],
  ['INV-204', 'pattern'],
  ['Total - 5', 'pattern'],
  ['▼ 3.2%', 'pattern'],
  ['3 of 10', 'pattern'],
  ['10-20', 'pattern'],
  ['1½', 'pattern'],
  ['12.03.2027', 'pattern'],
  ['3 Mio.', 'locale'],
  ['5m', 'pattern'],
  ['512B', 'pattern'],
  ['9007199254740993', 'type: string'],
  ['n/a', 'not a number'],
];

describe('a number', () => {
  it.each(READ)('%s is %d', (text, value, notation) => expect(readNumber(text, notation)).toEqual({ value }));

  it.each(REFUSED)('%s is refused, with a word on "%s"', (text, fix, notation) =>
    expect(readNumber(text, notation)).toEqual({ problem: expect.stringContaining(fix) }),
  );

  it('is read back as any locale writes it', () => {
    const styles = fc.constantFrom<Intl.NumberFormatOptions>(
      {},
      { style: 'currency', currency: 'EUR' },
      { style: 'currency', currency: 'USD', currencySign: 'accounting' },
    );
    const cents = fc.oneof(
      fc.integer({ min: -1e11, max: 1e11 }),
      fc.integer({ min: -9999, max: 9999 }).map((n) => n * 100),
    );
    fc.assert(
      fc.property(cents, locales, styles, (amount, locale, style) => {
        const text = (amount / 100).toLocaleString(locale, style);
        expect(readNumber(text, { languages: [locale] }), text).toEqual({ value: amount / 100 });
      }),
      seeded,
    );
  });

  it('is right or refused when a locale shortens it', () => {
    const [digits, powers] = [fc.integer({ min: 11, max: 99 }), fc.integer({ min: 2, max: 10 })];
    fc.assert(
      fc.property(digits, powers, locales, fc.constantFrom('short', 'long'), (first, power, locale, compactDisplay) => {
        const value = first * 10 ** power;
        const text = value.toLocaleString(locale, { notation: 'compact', compactDisplay });
        expect([value, undefined], text).toContain(parseNumber(text, { languages: [locale] }));
      }),
      seeded,
    );
  });

  it('never loses a digit', () =>
    fc.assert(
      fc.property(fc.bigInt({ min: 0n, max: 10n ** 19n }), (id) => BigInt(parseNumber(String(id)) ?? id) === id),
      seeded,
    ));

  it('is read by an exported script as by a run', () => {
    const toNumber = new Function(`${functionsFor('toNumber(').join('\n')}; return toNumber`)();
    for (const [text, value, notation] of READ) expect(toNumber(text, notation)).toBe(value);
    for (const [text, fix, notation] of REFUSED) expect(() => toNumber(text, notation)).toThrow(fix);
  });
});

it('a boolean is a yes or a no, and any other word is refused', () => {
  const read = (text: string, how?: string): unknown => convert(text, { type: 'boolean', read: how }, 'paid');
  expect([read('Yes'), read('✔️'), read('no'), read(''), read('', '@disabled')]).toEqual([
    true,
    true,
    false,
    false,
    true,
  ]);
  expect(() => read('Ja')).toThrow('paid is "Ja", which is neither yes nor no.');
});
