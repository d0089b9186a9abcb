// What real widget libraries do between releases, each in its smallest form.
import { describe, expect, it } from 'vitest';
import { click, read, setScene } from '../browser/scene.js';
import { fill, heal, learn } from './healing.js';

const scene = await setScene();
const { site, run } = scene;
const intents = (skill) => skill.playbook.steps.map(({ intent }) => intent);

describe('a rebuilt widget', () => {
  it('has its cross found again as an icon, and no other item is removed on trial', async () => {
    const page = (cross, ...names) => `<ul>${names.map((name) => `<li><b>${name}</b> ${cross}</li>`).join('')}</ul>
      <output></output><script>for (const one of document.querySelectorAll('.chip-remove')) one.addEventListener('click', () => {
        fetch('/removed/' + one.parentNode.firstChild.textContent); one.parentNode.remove();
        document.querySelector('output').textContent = [...document.querySelectorAll('b')].map((b) => b.textContent).join();
      })</script>`;
    const icon = '<i class="chip-remove" style="display:inline-block;width:9px;height:9px"></i>';
    site.routes = { '/': page('<span class="chip-remove">x</span>', 'Ash', 'Elm', 'Oak'), '*': '' };
    const target = { text: 'x', within: { role: 'listitem', hasText: 'Elm' } };
    const skill = await learn(scene, [{ action: 'click', target }, read('output')]);
    site.routes['/'] = page(icon, 'Ash', 'Elm', 'Oak');
    expect((await run((await heal(scene, skill)).fixed)).output).toEqual({ result: 'Ash,Oak' });
    site.routes['/'] = page(icon, 'Ash', 'Oak');
    expect((await heal(scene, skill)).fixed).toBeUndefined();
    expect(site.visits.filter(({ path }) => /removed\/(Ash|Oak)/.test(path))).toEqual([]);
  });

  it('gets no other entry in place of one that is gone, though any entry closes the list', async () => {
    const page = (...lands) => `<button onclick="list.hidden=false">Country</button><output></output>
      <div id="list" role="listbox" hidden onclick="hidden=true;document.querySelector('output').textContent='Chosen'">
      ${lands.map((land) => `<div role="option">${land}</div>`).join('')}</div>`;
    const others = ['Norway', 'Spain', 'Sweden'];
    site.routes = { '/': page('United Kingdom', ...others) };
    const choosing = { action: 'click', target: { role: 'option', name: 'United Kingdom' } };
    const skill = await learn(scene, [click('Country'), choosing, read('output')]);
    site.routes['/'] = page('United Arab Emirates', ...others);
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it.each([
    ['Export as CSV', 'Export as PDF', false],
    ['Delete', 'Archive', false],
    ['Export as CSV', 'Download CSV file', true],
  ])('with "%s" now "%s" and the same word of success is healed: %s', async (was, is, healed) => {
    const page = (name) => `<button onclick="nextSibling.textContent='Done'">${name}</button><output></output>`;
    site.routes = { '/': page(was) };
    const skill = await learn(scene, [click(was), read('output')], {}, { sandbox: true });
    site.routes['/'] = page(is);
    expect(!!(await heal(scene, skill)).fixed).toBe(healed);
  });

  it('is not given the filter of another column, though that leaves the same row on top', async () => {
    const page = (field, factor) => `${field}<ul id=list></ul><script>
      const draw = (least) => { list.innerHTML = [790, 100, 330, 120, 350, 560, 580, 590]
        .map((net, row) => net * ${factor} > least ? '<li>JE-70' + row + ' ' + net : '').join('') };
      document.querySelector('input').oninput = ({ target }) => draw(target.value); draw(0)</script>`;
    site.routes = { '/': page('<input aria-label="Above">', 1) };
    const first = { action: 'extract', fields: { result: { target: { role: 'listitem', nth: 0 } } } } as const;
    const skill = await learn(scene, [fill('Above', 'least'), first], { least: '600' });
    site.routes['/'] = page('<input aria-label="Threshold">', 1.2);
    expect((await heal(scene, skill)).fixed).toBeUndefined();
    site.routes['/'] = page('<input aria-label="Threshold">', 1);
    expect((await heal(scene, skill)).fixed).toBeDefined();
  });

  it('gets a required step for a dialog that must now be confirmed', async () => {
    const page = (buttons, chosen) => `<button onclick="box.showModal()">Order by</button>
      <dialog id="box"><button onclick="wanted='newest';${chosen}">Newest</button>${buttons}</dialog>
      <button onclick="document.querySelector('output').textContent=order">Show</button><output></output>
      <script>let wanted, order = 'oldest'</script>`;
    const apply = 'order=wanted;box.close()';
    site.routes = { '/': page('', apply) };
    const skill = await learn(scene, [click('Order by'), click('Newest'), click('Show'), read('output')]);
    site.routes['/'] = page(`<button onclick="box.close()">Close</button><button onclick="${apply}">OK</button>`, '');
    const { fixed } = await heal(scene, skill);
    expect(intents(fixed)).toContain('Confirm with "OK"');
    expect(fixed.playbook.steps.filter(({ optional }) => optional)).toEqual([]);
  });

  it('has its "Yes" found again as the command that raised the question', async () => {
    const page = (answers) => `<button onclick="box.showModal()">Delete</button><output></output>
      <dialog id="box" onclick="close()">Are you sure? ${answers}</dialog>`;
    const agreeing = (name) =>
      `<button onclick="document.querySelector('output').textContent='5 left'">${name}</button>`;
    site.routes = { '/': page(`${agreeing('Yes')}<button>No</button>`) };
    const skill = await learn(scene, [click('Delete'), click('Yes'), read('output')], {}, { sandbox: true });
    site.routes['/'] = page(`<button>Keep</button>${agreeing('Delete record')}`);
    expect((await heal(scene, skill)).fixed.playbook.steps[2].target).toMatchObject({ name: 'Delete record' });
  });

  it('does not have the field of its form replaced by one that was there all along', async () => {
    const filter = `oninput="document.querySelector('output').textContent='Found in '+value"`;
    const page = (field) =>
      `<button onclick="form1.hidden=false">Filter</button><p id="form1" hidden>${field}</p><output></output>`;
    site.routes = { '/': page(`<input aria-label="Town" ${filter}>`) };
    const skill = await learn(scene, [click('Filter'), fill('Town', 'town'), read('output')], { town: 'Porto' });
    site.routes['/'] = `<input aria-label="Any column" ${filter}>${page('No filters are set up.')}`;
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it('has a field found again that had a hidden double', async () => {
    const echo = `oninput="document.querySelector('output').textContent='Hello '+value"`;
    site.routes = {
      '/': `<input class="text" aria-label="1. Your name" ${echo}><input aria-label="1. Your name" hidden><output></output>`,
    };
    const skill = await learn(scene, [fill('1. Your name', 'name'), read('output')], { name: 'Mira' });
    site.routes['/'] = `<input aria-label="Your name" ${echo}><output></output>`;
    const { fixed } = await heal(scene, skill);
    expect((await run(fixed, { inputs: { name: 'Omar' } })).output).toEqual({ result: 'Hello Omar' });
  });
});

it('reads a grid whose headers are in a table of their own', async () => {
  const table = (rows) => `<div><table style="width:400px;table-layout:fixed">${rows}</table></div>`;
  site.routes = {
    '/': `<div>${table('<thead><tr><th>Item<th>Stock</thead>')}${table('<tbody class="rows"><tr><td>Bolts<td>12')}</div>`,
  };
  const fields = { stock: { target: { column: 'Stock' } }, all: { target: { role: 'table', nth: 1 }, table: true } };
  const { output } = await run(scene.skill([{ action: 'extract', fields }]));
  expect(output).toEqual({ stock: '12', all: [{ Item: 'Bolts', Stock: '12' }] });
});
