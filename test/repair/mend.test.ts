import { describe, expect, it } from 'vitest';
import { mend } from '../../engine/repair/mend.js';
import { asking, click, read, setScene } from '../browser/scene.js';
import { fill, heal, learn } from './healing.js';

const scene = await setScene();
const { site, run } = scene;

const form = (fields, button = '<button>Search</button>') =>
  `<h1>Fares</h1><form action="/fare">${fields}${button}</form>`;
const field = (label, name) => `<p><label>${label} <input name="${name}"></label></p>`;
const fareOf = (city) => `${city.length * 7} EUR`;
const fare = ({ query }) => `<dl><dt>Fare</dt><dd id="fare">${fareOf(query.get('to') ?? '')}</dd></dl>`;
const searching = [fill('Destination', 'city'), click('Search'), read('#fare')];

async function learnFares(first = form(field('Destination', 'to'))) {
  site.routes = { '/': first, '/fare': fare };
  return learn(scene, searching, { city: 'Lisbon' });
}

async function expectWorks(fixed) {
  expect((await run(fixed, { inputs: { city: 'Rome' } })).output).toEqual({ result: fareOf('Rome') });
}

describe('re-anchoring', () => {
  it('finds renamed controls again, and the fix works for inputs that it never saw', async () => {
    const skill = await learnFares();
    site.routes['/'] = form(`<div><div>${field('Wohin?', 'to')}</div></div>`, '<button>Los</button>');
    const { fix, proof, fixed } = await heal(scene, skill);
    expect(fix.rung).toBe('re-anchor');
    expect(proof).toMatchObject({ proved: true, oldFails: true, passes: 3, attempts: 3 });
    await expectWorks(fixed);
  });

  it.each([
    [
      'a heading for screen readers',
      (text) => `<b style="position: absolute; clip: rect(0, 0, 0, 0)">Result</b> ${text}`,
    ],
    ['a remark', (text) => `${text} · Updated 4 minutes ago`],
  ])('reads a figure without %s that its place has gained', async (_, around) => {
    const skill = await learnFares();
    site.routes['/fare'] = ({ query }) => `<dl><dt>Fare</dt><dd id="fare">${around(fareOf(query.get('to')))}</dd></dl>`;
    const report = await run(skill, { inputs: { city: 'Lisbon' }, careful: true });
    const { fix } = await mend(scene.browserEnv, skill, { inputs: { city: 'Lisbon' }, report });
    await expectWorks({ ...skill, playbook: fix.playbook, anchors: fix.anchors });
  });

  it('proposes nothing when the target is removed, and leaves the similar input untouched', async () => {
    const other = '<p><label>Departure <input name="from" oninput="fetch(\'/touched\')"></label></p>';
    const skill = await learnFares(form(other + field('Destination', 'to')));
    site.routes['/'] = form(other);
    expect(await heal(scene, skill)).not.toHaveProperty('fix');
    expect(site.visits.map(({ path }) => path)).not.toContain('/touched');
  });

  it.each([false, true])('never submits in place of a removed Reset (sandbox: %s)', async (sandbox) => {
    const page = (reset) =>
      `<form method="post" action="/save"><input aria-label="Note">${reset}<button>Submit</button></form>`;
    site.routes = { '/': page('<button type="reset">Reset</button>'), '/save': 'Saved' };
    const skill = await learn(scene, [fill('Note', 'note'), click('Reset')], { note: 'draft' }, { sandbox });
    site.routes['/'] = page('');
    expect((await heal(scene, skill)).fixed).toBeUndefined();
    expect(scene.writes()).toEqual([]);
  });

  it("does not read the expected text from the box where it was typed, or from a heading's echo", async () => {
    const page = (out) => `<label>Tag <input oninput="e.textContent='Typing: '+value"></label><i id="e"></i>
      <button onclick="document.querySelector('#chip').textContent=document.querySelector('input').value">Show</button>${out}`;
    site.routes = { '/': page('<ul><li id="chip"></li></ul>') };
    const skill = await learn(scene, [fill('Tag', 'tag'), click('Show'), read('#chip')], { tag: 'urgent' });
    site.routes['/'] = page('');
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it('does not read a fixed text that happens to equal the expected value', async () => {
    const skill = await learnFares();
    site.routes['/fare'] = `<dl><dt>Popular this week</dt><dd>${fareOf('Lisbon')}</dd></dl>`;
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it('refuses a look-alike that took over the id, on a site that now assumes the recorded value', async () => {
    const input = (label, name) => `<label>${label} <input id="place" name="${name}"></label>`;
    const skill = await learnFares(form(input('Destination', 'to')));
    site.routes['/'] = form(`${input('Hotel in', 'hotel')}<input type="hidden" name="to" value="Lisbon">`);
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it('does not drop a button and add its look-alike, which calls another service', async () => {
    const skill = await learnFares();
    site.routes['/'] = form(field('Destination', 'to'), '<button formaction="/freight">Search freight</button>');
    site.routes['/freight'] = fare;
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it('takes a figure under a new caption only if it answers other inputs as the old one did', async () => {
    const skill = await learnFares();
    const under =
      (caption, figure) =>
      ({ query }) =>
        `<dl><dt>${caption}</dt><dd>${figure(query.get('to'))}</dd></dl>`;
    site.routes['/fare'] = under('Your credit', (city) => `${36 + city.length} EUR`);
    expect((await heal(scene, skill)).fixed).toBeUndefined();
    site.routes['/fare'] = under('To pay', fareOf);
    await expectWorks((await heal(scene, skill)).fixed);
  });

  it('tells identical shadow components apart by name, and refuses when the right one is gone', async () => {
    const page = (
      ...units
    ) => `<output></output>${units.map((unit) => `<unit-box label="${unit}"></unit-box>`).join('')}<script>
      customElements.define('unit-box', class extends HTMLElement { connectedCallback() {
        const unit = this.getAttribute('label');
        this.attachShadow({ mode: 'open' }).innerHTML = '<label>' + unit + ' <input></label>';
        this.shadowRoot.addEventListener('input', (e) => { document.querySelector('output').textContent = 'Got ' + e.target.value; fetch('/typed/' + unit); });
      } })</script>`;
    site.routes = { '/': page('Width', 'Height'), '*': '' };
    const skill = await learn(scene, [fill('Height', 'size'), read('output')], { size: '120' });
    site.routes['/'] = page('Height in cm', 'Width in cm');
    expect((await heal(scene, skill)).fixed.playbook.steps[1].target).toMatchObject({ name: 'Height in cm' });
    site.routes['/'] = page('Width');
    expect((await heal(scene, skill)).fixed).toBeUndefined();
    expect(site.visits.filter(({ path }) => path.startsWith('/typed/Width'))).toEqual([]);
  });

  it('finds the items and columns of a rebuilt list', async () => {
    const rows = [
      ['Ash', '12'],
      ['Elm', '30'],
    ];
    site.routes = { '/': `<ul>${rows.map(([a, b]) => `<li class="tree"><b>${a}</b> <i>${b}</i></li>`).join('')}</ul>` };
    const each = { name: { target: { css: 'b' } }, height: { target: { css: 'i' }, type: 'number' } };
    const skill = await learn(scene, [{ action: 'extract', fields: { trees: { target: { css: 'li.tree' }, each } } }]);
    const cards = (all) =>
      all.map(([a, b]) => `<div class="card"><p class="metres">${b}</p><h3>${a}</h3></div>`).join('');
    site.routes['/'] = cards(rows);
    const { fixed } = await heal(scene, skill);
    site.routes['/'] = cards([['Oak', '25']]);
    expect((await run(fixed)).output).toEqual({ trees: [{ name: 'Oak', height: 25 }] });
  });
});

describe('search', () => {
  it('makes a banner that comes on every other load an optional step, so that both variants pass', async () => {
    const skill = await learnFares();
    const plain = site.routes['/'];
    const banner = `<div role="dialog" style="position:fixed;inset:0;background:#fff">We use cookies.
      <button onclick="parentNode.remove()">Accept all</button><button onclick="parentNode.remove()">Reject all</button></div>`;
    let loads = 0;
    site.routes['/'] = () => plain + (loads++ % 2 ? banner : '');
    const failure = { inputs: { city: 'Lisbon' }, failure: { kind: 'not-actionable', message: 'Covered.' } };
    const { fixed } = await heal(scene, skill, failure);
    expect(fixed.playbook.steps.filter(({ optional }) => optional)).toMatchObject([{ target: { name: 'Reject all' } }]);
    await expectWorks(fixed);
    await expectWorks(fixed);
  });

  it('dismisses an overlay and then opens the section that it covered', async () => {
    const skill = await learnFares();
    const banner = `<div role="dialog" style="position:fixed;inset:0"><button onclick="parentNode.remove()">Close</button></div>`;
    site.routes['/'] = form(`<details><summary>Route</summary>${field('Destination', 'to')}</details>`) + banner;
    await expectWorks((await heal(scene, skill)).fixed);
  });

  it('opens the section that a field has moved into', async () => {
    const skill = await learnFares();
    site.routes['/'] = form(
      `<details><summary>Help</summary>Call us.</details><details><summary>Route</summary>${field('Destination', 'to')}</details>`,
    );
    const { fix, fixed } = await heal(scene, skill);
    expect(fix.rung).toBe('search');
    expect(fixed.playbook.steps).toHaveLength(skill.playbook.steps.length + 1);
    await expectWorks(fixed);
  });

  it('presses Enter where the button is gone, and cuts the value out of the line that it joined', async () => {
    const skill = await learnFares();
    site.routes = {
      '/': form(field('Destination', 'to'), ''),
      '/fare': ({ query }) => `<p>Fare: ${fareOf(query.get('to'))}</p>`,
    };
    await expectWorks((await heal(scene, skill)).fixed);
  });

  it('hovers over the row whose button now shows only under the pointer', async () => {
    const page = (style) =>
      `<style>${style}</style><ul>${['Ash', 'Elm'].map((tree) => `<li>${tree} <button onclick="out.value='Planted ${tree}'">Show</button></li>`).join('')}</ul><output id="out"></output>`;
    site.routes = { '/': page('') };
    const target = { role: 'button', within: { role: 'listitem', hasText: '{{inputs.tree}}' } };
    const skill = await learn(scene, [{ action: 'click', target }, read('#out')], { tree: 'Elm' });
    site.routes['/'] = page('li:not(:hover) button { display: none }');
    const { fixed } = await heal(scene, skill);
    expect((await run(fixed, { inputs: { tree: 'Ash' } })).output).toEqual({ result: 'Planted Ash' });
  });

  it('follows a page to its new address', async () => {
    site.routes = {
      '/shop/fares': form(field('Destination', 'to')),
      '/fare': fare,
      '/': '<a href="/jobs">Jobs</a> <a href="/travel/fares">Fares</a>',
    };
    const skill = await learn(scene, [{ action: 'navigate', url: `${site.origin}/shop/fares` }, ...searching], {
      city: 'Lisbon',
    });
    site.routes['/travel/fares'] = site.routes['/shop/fares'];
    delete site.routes['/shop/fares'];
    await expectWorks((await heal(scene, skill)).fixed);
  });

  it('re-anchors an effect without causing it, and says that it is untested', async () => {
    const page = (name, action = '/orders') =>
      `<form method="post" action="${action}">${field('Item', 'item')}<button>${name}</button></form>`;
    site.routes = { '/': page('Place order'), '/orders': 'Thank you' };
    const terms = {
      effects: { order: { risk: 'order' } },
      checks: [{ check: 'url', contains: '/', when: 'before-effect' }],
    };
    const skill = await learn(
      scene,
      [fill('Item', 'item'), click('Place order', { id: 'buy', effect: 'order' })],
      { item: 'rope' },
      terms,
    );

    site.routes['/'] = page('Save for later', '/drafts');
    expect((await heal(scene, skill)).fixed).toBeUndefined();
    site.routes['/'] = page('Complete purchase');
    const { proof, fixed } = await heal(scene, skill);
    expect(proof).toMatchObject({ proved: true, untested: ['buy'] });
    expect(scene.writes()).toEqual([]);
    await run(fixed, { inputs: { item: 'rope' }, effects: asking() });
    expect(scene.writes()).toEqual(['POST /orders']);
  });
});
