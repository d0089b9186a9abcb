import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { convertRecording } from '../../engine/import/convert.js';
import { lintSkill } from '../../engine/skill/lint.js';
import { parseLocator, printLocator } from '../../engine/skill/locator.js';
import { read, setScene } from '../browser/scene.js';
import { enter, importer, press, scriptOf } from './script.js';

const scene = await setScene();
const { site, skill, run } = scene;
const imported = importer(scene);
const OUT = '<p id=out>Nothing</p>';
const says = (words: string) => `onclick="out.textContent='${words}'"`;

describe('a recorded locator', () => {
  it('for an output goes on meaning the first of a list, whatever that one is called today', async () => {
    const cards = (names: string[]) =>
      names.map((name) => `<section><h2>${name}</h2><p class=state>${name} is out</p></section>`).join('');
    site.routes['/'] = cards(['Birch', 'Alder']);
    const { skill: made } = await imported([], { outputs: { out: 'section .state' } });
    site.routes['/'] = cards(['Cedar', 'Birch', 'Alder']);
    expect((await run(made)).output).toEqual({ out: 'Cedar is out' });
  });

  it('means what it means to Playwright', async () => {
    const shadowing = ['labels', 'id', 'children', 'matches', 'attributes', 'closest'];
    site.routes['/'] =
      `<style>.must::after { content: ' *' } .on::before { content: '\\e001' } i { display:inline-block; width:9px; height:9px }</style>
      <form oninput="note(event.target.value)" onclick=1>${shadowing.map((name) => `<input type=hidden name=${name}>`).join('')}
      <input placeholder=Part><label class=must for=u>Username</label><input id=u>
      <label>Size <select><option>S<option>L</select></label></form>
      <button onclick="note('first')">Open order one</button><button onclick="note('second')">Open order two</button>
      <div role=dialog aria-hidden=true><button class=on onclick="note('dialog')">Save as…</button></div>
      <a href=# onclick="note('worded')">More</a><a href=# onclick="note('icon')"><i></i></a>
      <ul><li><b>Paid</b><button onclick="note('paid')">View</button><li><b>Due</b><button onclick="note('due')">View</button></ul>
      <p id=out></p><script>note = (word) => out.append(word + ' ')</script>`;
    const { skill: made } = await imported([
      `getByRole('textbox', { name: 'Part' }).fill('bolt')`,
      `getByRole('textbox', { name: 'Username *' }).fill('ada')`,
      `getByLabel('Size SL').selectOption('L')`,
      `getByRole('button', { name: 'Open order' }).nth(1).click()`,
      `getByText(/^Save as.$/).click()`,
      `getByRole('link').filter({ hasText: /^$/ }).click()`,
      `getByRole('listitem').filter({ hasNot: page.getByText('Paid') }).getByRole('button').click()`,
      `locator('li:has-text("Paid") >> button').click()`,
    ]);
    const { output } = await run(made, { inputs: { part: 'nut', username: 'bob', sizeSl: 'L' } });
    expect(output).toEqual({ out: 'nut bob L second dialog icon due paid' });
    expect(JSON.stringify(made.playbook)).not.toContain('"locator"');
  });

  it("is kept where Belay's words would hold today's data", async () => {
    let unread = 3;
    site.routes['/'] = () =>
      `<a href=# ${says('Opened')}>Inbox ${unread}</a><ul><li><a href=# onclick="out.append(' '+text)">Memo${unread}</a><li><a href=#>Older</a></ul>${OUT}`;
    const { skill: made } = await imported([
      `getByRole('link', { name: 'Inbox' }).click()`,
      `locator('li > a').first().click()`,
    ]);
    unread = 4;
    expect((await run(made)).output).toEqual({ out: 'Opened Memo4' });
  });

  it('is found in a written playbook by the name that Playwright gives it', async () => {
    site.routes['/'] = `<input placeholder=Part oninput="out.textContent=value">${OUT}`;
    const written = skill([{ action: 'fill', target: { role: 'textbox', name: 'Part' }, value: 'bolt' }, read('#out')]);
    expect((await run(written)).output).toEqual({ result: 'bolt' });
  });

  it('presses Enter before the suggestions come, if the script depends on that', async () => {
    site.routes['/'] = `<label>Find <input id=q></label><div id=hits></div><script>
      q.oninput = () => { clearTimeout(q.timer); q.timer = setTimeout(() => { hits.innerHTML = '<p id=out>About ' + q.value }, 550) };
      q.onkeydown = ({ key }) => { if (key === 'Enter') hits.innerHTML = '' }</script>`;
    const { skill: made } = await imported([enter('Find', 'tea'), `getByLabel('Find').press('Enter')`]);
    expect((await run(made, { inputs: { find: 'milk' } })).output).toEqual({ out: 'About milk' });
  });

  it('keeps a regular expression through conversion, and is never run as code', () => {
    const { skill: made } = convertRecording(
      'job.js',
      scriptOf('https://shop.test', [`getByRole('link').filter({ hasText: /^$/ }).click()`]),
      { name: 'job' },
    );
    expect(made.playbook.steps[1]).toMatchObject({
      target: { locator: "getByRole('link').filter({ hasText: /^$/ })" },
    });
    Object.assign(made.playbook.steps[1], { target: { locator: "locator('a').evaluate(() => 1)" } });
    expect(lintSkill(made, { draft: true })).toMatchObject([
      { message: expect.stringContaining('evaluate is not a call') },
    ]);
  });

  it('survives printing and parsing, whatever its texts', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: 'binary' }),
        fc.string({ unit: fc.constantFrom('\\', "'", '"', 'n', '\n') }),
        (name, text) => {
          const calls = [
            { name: 'getByRole', values: ['link', { name }] },
            { name: 'getByText', values: [text] },
          ];
          expect(parseLocator(printLocator(calls))).toEqual(calls);
        },
      ),
      { seed: 11 },
    );
  });
});

describe('an input that picks a row', () => {
  const rows = [
    ['7', '12'],
    ['12-A', '3'],
    ['12', '7'],
    ['120', '5'],
  ];
  const list = (shown: string[][]) =>
    `<table><thead><tr><th>Id<th>Units<th>Do</thead>${shown.map(([id, units]) => `<tr><td>${id}<td>${units}<td><button ${says(`Order ${id}`)}>Open</button>`).join('')}</table>${OUT}`;

  it('picks its own row however short it is, and never one that only contains it', async () => {
    site.routes['/'] = '<form action=/list><label>Order <input name=id></label><button>Search</button></form>';
    site.routes['/list'] = list(rows);
    const { skill: made } = await imported([
      enter('Order', '7'),
      press('Search'),
      `getByRole('row', { name: '7 12 Open' }).getByRole('button').click()`,
    ]);
    expect((await run(made, { inputs: { order: '12' } })).output).toEqual({ out: 'Order 12' });
    site.routes['/list'] = list(rows.filter(([id]) => id !== '12'));
    expect((await run(made, { inputs: { order: '12' } })).failure?.kind).toBe('target-missing');
  });

  it('stays one value in an address, a selector, an XPath and a locator', async () => {
    const firm = `O'Neil & "Co"/#1`;
    site.routes['*'] = ({ path, query }) =>
      `<p title="${query.get('q')?.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}">${decodeURIComponent(path)}</p><b>${firm}2</b><b>${firm}</b>`;
    const fields = {
      css: { target: { css: '[title="{{inputs.firm}}"]' } },
      xpath: { target: { xpath: "//p[@title='{{inputs.firm}}']" } },
      locator: { target: { locator: "locator('b').filter({ hasText: '{{inputs.firm}}' })" } },
    };
    const written = skill([
      { action: 'navigate', url: `${site.origin}/f/{{inputs.firm}}?q={{inputs.firm}}` },
      { action: 'extract', fields },
    ]);
    expect((await run(written, { inputs: { firm } })).output).toEqual({
      css: `/f/${firm}`,
      xpath: `/f/${firm}`,
      locator: firm,
    });
    expect(site.visits.at(-1)?.path.split('/')).toHaveLength(3);
    expect((await run(written, { inputs: { firm: '..' } })).outcome).toBe('withheld');
  });
});
