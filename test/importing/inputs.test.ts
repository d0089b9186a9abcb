import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { adopt } from '../../engine/import/adopt.js';
import { convertRecording } from '../../engine/import/convert.js';
import { holdsValue } from '../../engine/replay/held-value.js';
import { asking, click, type Draft, read, setScene } from '../browser/scene.js';

const { site, browserEnv, skill, run } = await setScene();
const fill = (value: string, action: 'fill' | 'type' = 'fill'): Draft => ({
  action,
  target: { label: 'Amount' },
  value,
});
const form = (attributes: string, more = '') =>
  `<form action=/sent><label>Amount <input id=a name=a ${attributes}></label><button id=go>Search</button></form>${more}`;
const sent = () => site.visits.filter(({ path }) => path === '/sent').map(({ query }) => query.get('a'));

describe('what a field holds', () => {
  it.each([
    ['$1,234.50', '1234.5'],
    ['1.234,50 €', '1234.5'],
    ['25.00', '25'],
    ['(555) 010-2030', '5550102030'],
    ['+1 555 010 2030', '555 010 2030'],
    ['4111 1111 1111 1111', '4111111111111111'],
    ['01/02/2026', '1/2/2026'],
    ['AB1 2CD', 'ab12cd'],
    ['020 794 600', '020794600'],
    ['555 010 2030', '5550102030'],
  ])('%s is %s', (actual, wanted) => expect(holdsValue(actual, wanted)).toBe(true));

  it.each([
    ['0.25', '25'],
    ['15', '1.5'],
    ['5', '-5'],
    ['250', '25'],
    ['Lon', 'London'],
    ['boltbolt', 'bolt'],
    ['12.34', '1234'],
    ['$1.00', '100'],
    ['', 'x'],
  ])('%s is not %s', (actual, wanted) => expect(holdsValue(actual, wanted)).toBe(false));

  it('is the amount in any language, and never a hundredth of it', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 1e9 }),
        fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN'),
        (amount, locale) => {
          const { format } = new Intl.NumberFormat(locale, { style: 'currency', currency: 'EUR' });
          expect([
            holdsValue(format(amount), String(amount)),
            holdsValue(format(amount / 100), String(amount)),
          ]).toEqual([true, false]);
        },
      ),
      { seed: 5 },
    );
  });
});

describe('a form', () => {
  it.each([
    ['a mask for cents', `oninput="value = (value.replace(/\\D/g, '') / 100).toFixed(2)"`, 'fill'],
    ['a length limit', 'maxlength=3', 'fill'],
    ['a length limit, typed', 'maxlength=3', 'type'],
  ] as const)('is not sent with a value that %s changed', async (_, attributes, action) => {
    site.routes['/'] = form(attributes);
    expect((await run(skill([fill('2500', action), click('Search')]))).failure?.kind).toBe('value-refused');
    expect(sent()).toEqual([]);
  });

  it.each([
    ['resets', "a.value = ''"],
    ['replaces', "a.outerHTML = '<input id=a name=a>'"],
  ])('is filled again when a late script %s its field', async (_, late) => {
    site.routes['/'] = form(
      '',
      `<script>go.disabled = true; a.oninput = () => { a.oninput = null; setTimeout(() => { ${late}; go.disabled = false }, 1200) }</script>`,
    );
    site.routes['/sent'] = '<p>Done</p>';
    expect((await run(skill([fill('25'), click('Search'), read('p')]))).outcome).toBe('passed');
    expect(sent()).toEqual(['25']);
  });

  it('keeps a recorded tick ticked, when the box starts that way', async () => {
    let ticked = '';
    site.routes['/'] = () =>
      form(
        '',
        `<label id=words><input type=checkbox id=tax ${ticked}> With tax</label><p id=out onclick="textContent = tax.checked">Show</p>`,
      );
    const steps = [
      { type: 'navigate', url: `${site.origin}/` },
      ...['#words', '#out'].map((css) => ({ type: 'click', selectors: [[css]] })),
    ];
    const { skill: made } = await adopt(
      browserEnv,
      convertRecording('r.json', JSON.stringify({ steps }), { name: 'tax', outputs: { out: '#out' } }),
    );
    ticked = 'checked';
    expect((await run(made)).output).toEqual({ out: 'true' });
  });

  it.each([
    [
      'its own words',
      '',
      '<p class=field-error>Enter a weight of up to 30 kg.</p>',
      'The site says "Enter a weight of up to 30 kg."',
    ],
    ["the browser's bubble", 'type=number max=30', '', 'The site says "Value must be less than or equal to 30."'],
  ])('quotes a refusal in %s', async (_, attributes, reply, quoted) => {
    site.routes = { '/': form(attributes), '/sent': form('', reply) };
    expect((await run(skill([fill('45'), click('Search'), read('#price')]))).failure?.message).toContain(quoted);
  });

  it('does not pass an effect that the site sent back with an error', async () => {
    const page = '<form method=post action=/save><button>Save</button></form>';
    site.routes = { '/': page, '/save': `<p class=errornote>This name is taken.</p>${page}` };
    const report = await run(skill([click('Save', { effect: 'save' })], { effects: { save: {} } }), {
      effects: asking(),
    });
    expect(report).toMatchObject({
      outcome: 'uncertain',
      failure: { message: expect.stringContaining('This name is taken.') },
    });
  });
});
