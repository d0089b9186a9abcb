import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { replay } from '../../engine/replay/replay.js';
import { redirect, serve } from '../sites/serve.js';
import { button, click, type Draft, read, setScene } from './scene.js';

const { site, browserEnv, skill, run } = await setScene();
const partner = await serve();
afterAll(() => partner.close());

const fill = (label: string, value: string): Draft => ({ action: 'fill', target: { label }, value });

/** Takes the steps on a page, and reads what its script wrote in `out`. */
async function resultOf(page: string, steps: Draft[]): Promise<unknown> {
  site.routes['/'] = `${page}<p id="out">nothing</p>`;
  const report = await run(skill([...steps, read('#out')]));
  expect(report.failure ?? report.withheld).toBeUndefined();
  return report.output.result;
}

describe('frames and shadow DOM', () => {
  test('waits for a frame of another origin that is nested and loads three seconds late', async () => {
    const elsewhere = partner.origin.replace('127.0.0.1', 'localhost');
    partner.routes['/'] = () => delay(3000, `<button onclick="this.textContent = 'Rated'">Rate</button>`);
    site.routes = {
      '/': '<iframe title="Outer" src="/outer"></iframe>',
      '/outer': `<script>onload = () => setTimeout(() => (document.body.innerHTML = '<iframe title="Inner" src="${elsewhere}"></iframe>'))</script><body>`,
    };
    const frame = { css: '[title=Inner]', frame: { css: '[title=Outer]' } };
    const steps: Draft[] = [
      { action: 'click', target: { ...button('Rate'), frame }, expect: { visible: { ...button('Rated'), frame } } },
    ];
    expect((await run(skill(steps, { origins: [site.origin, elsewhere] }))).outcome).toBe('passed');
  });

  test('tells twin components apart by name, and refuses a target that fits both', async () => {
    const twins = `<x-field label="From"></x-field><x-field label="To"></x-field><script>
      customElements.define('x-field', class extends HTMLElement { connectedCallback() {
        const [root, label] = [this.attachShadow({ mode: 'open' }), this.getAttribute('label')];
        root.innerHTML = '<label for="i">' + label + '</label><input id="i">';
        root.lastChild.oninput = ({ target }) => (out.textContent = label + ' ' + target.value);
      } })</script>`;
    expect(await resultOf(twins, [fill('To', 'Oslo')])).toBe('To Oslo');
    const vague = await run(skill([{ action: 'fill', target: { css: '#i' }, value: 'Oslo' }]));
    expect(vague.failure?.kind).toBe('target-ambiguous');
  });
});

describe('tabs and dialogs', () => {
  test('follows a result into a new tab, and comes back', async () => {
    site.routes = {
      '/': '<h1>List</h1><a href="/invoice" target="_blank">Invoice</a>',
      '/invoice': '<h1>Total 40</h1>',
    };
    const open: Draft = {
      action: 'click',
      target: { role: 'link', name: 'Invoice' },
      expect: { newTab: true, url: '/invoice' },
    };
    const steps: Draft[] = [open, read('h1', 'there'), { action: 'switch-tab', tab: 0 }, read('h1', 'back')];
    const report = await run(
      skill([...steps, { action: 'switch-tab', tab: 1 }, { action: 'close-tab' }, read('h1', 'closed')]),
    );
    expect(report.output).toEqual({ there: 'Total 40', back: 'List', closed: 'List' });
  });

  test('goes on in the opener when a popup closes itself', async () => {
    site.routes['/pick'] = `<button onclick="opener.out.textContent = 'Blue'; window.close()">Blue</button>`;
    const page = `<button onclick="window.open('/pick', '', 'popup')">Pick</button>`;
    expect(
      await resultOf(page, [click('Pick', { expect: { newTab: true } }), click('Blue', { expect: { text: 'Pick' } })]),
    ).toBe('Blue');
  });

  test('dismisses a dialog unless the step says how to answer it', async () => {
    const page = `<button onclick="alert('Hello'); answers.push(confirm('Go on?'), prompt('Name?')); out.textContent = JSON.stringify(answers)">Ask</button>
      <script>const answers = []</script>`;
    const steps = [click('Ask'), click('Ask', { dialog: { accept: true, text: 'Ada' } })];
    expect(await resultOf(page, steps)).toBe('[false,null,true,"Ada"]');
  });
});

describe('downloads', () => {
  const PDF = '%PDF-1.4\n1 0 obj\n%%EOF\n';
  const attachment = (name: string) => ({
    'content-type': 'application/pdf',
    'content-disposition': `attachment; filename="${name}"`,
  });
  const expectPdf = { download: { type: 'application/pdf' } };
  const fetching = (folder: string) =>
    skill([{ action: 'click', target: { text: 'Statement' }, expect: expectPdf }], {
      permissions: { downloads: folder },
    });
  const LINK = '<a href="/file">Statement</a>';

  test('takes an address that redirects to an attachment, once, into the allowed folder', async () => {
    site.routes = {
      '/': 'Home',
      '/latest': redirect('/file'),
      '/file': { headers: attachment('../../.march.pdf'), body: PDF },
    };
    const steps: Draft[] = [{ action: 'navigate', url: '/latest', expect: expectPdf }];
    const report = await run(
      skill(steps, { permissions: { downloads: 'in' }, checks: [{ check: 'download', name: 'march', minBytes: 20 }] }),
    );
    expect(report).toMatchObject({ outcome: 'passed', downloads: [{ type: 'application/pdf', bytes: PDF.length }] });
    const [saved = ''] = readdirSync(join(browserEnv.root, 'in'));
    expect(readFileSync(join(browserEnv.root, 'in', saved), 'utf8')).toBe(PDF);
    expect(site.visits.filter(({ path }) => path === '/file')).toHaveLength(1);
  });

  test.each([
    ['breaks off', 'did not finish', { 'content-length': '90000' }],
    ['ends early with no length given', 'cut short', {}],
  ])('fails one that %s, and keeps none of it', async (_, complaint, length) => {
    site.routes = {
      '/': LINK,
      '/file': (_, response) => {
        response
          .writeHead(200, { ...attachment('a.pdf'), ...length, connection: 'close' })
          .end('%PDF-1.4\n'.padEnd(3000));
        return undefined;
      },
    };
    const report = await run(fetching('cut'));
    expect(report).toMatchObject({
      failure: { kind: 'download', message: expect.stringContaining(complaint) },
      downloads: [],
    });
    expect(readdirSync(browserEnv.root)).not.toContain('cut');
  });

  test('fails a login page that is sent under the name of a PDF', async () => {
    site.routes = { '/': LINK, '/file': { headers: attachment('a.pdf'), body: '<!doctype html><h1>Log in</h1>' } };
    expect((await run(fetching('wrong'))).failure?.message).toContain('is text/html, not application/pdf');
  });
});

describe('controls', () => {
  test('types key by key when a filled value reverts on blur', async () => {
    site.routes['/'] = `<label>City <input></label><p id="out"></p><script>
      let state = '';
      const input = document.querySelector('input');
      document.addEventListener('keydown', ({ key }) => key.length === 1 && (state += key));
      input.onblur = () => (out.textContent = input.value = state);</script>`;
    const report = await run(skill([fill('City', 'Oslo'), read('#out')]));
    expect([report.steps[1]?.status, report.output.result]).toEqual(['retry', 'Oslo']);
  });

  test('chooses in native and custom selects, a calendar, and sliders', async () => {
    const page = `<script>const note = (text) => (out.textContent += ' ' + text)</script>
      <label>Size <select onchange="note(value)"><option>S<option value="l">Large</select></label>
      <div role="combobox" aria-label="Colour" tabindex="0" onclick="colours.hidden = false">Choose</div>
      <ul id="colours" role="listbox" hidden onclick="note(event.target.textContent); hidden = true"><li role="option">Red<li role="option">Blue</ul>
      <label>From <input type="date" onchange="note(value)"></label>
      <label>Until <input readonly onclick="days.hidden = false"></label>
      <table id="days" role="grid" hidden onclick="note(event.target.dataset.date); hidden = true"><tr>
        <td data-date="2031-03-04" aria-label="March 4, 2031">4<td data-date="2031-03-05" aria-label="March 5, 2031">5</table>
      <label>Volume <input type="range" onchange="note(value)"></label>
      <div role="slider" aria-label="Guests" tabindex="0" aria-valuenow="1" onkeydown="note(ariaValueNow = +ariaValueNow + 1)">Guests</div>`;
    const select = (label: string, value: string): Draft => ({ action: 'select', target: { label }, value });
    const steps = [
      select('Size', 'Large'),
      select('Colour', 'Blue'),
      fill('From', '2031-03-01'),
      fill('Until', '2031-03-05'),
      fill('Volume', '70'),
      fill('Guests', '3'),
    ];
    expect(await resultOf(page, steps)).toBe('nothing l Blue 2031-03-01 2031-03-05 70 2 3');
  });

  test('drags a card, writes in a rich-text editor and opens a hover menu', async () => {
    const page = `<style>nav button { display: none } nav:hover button { display: block }</style>
      <div draggable="true">Card</div><div style="height: 80px" ondragover="event.preventDefault()" ondrop="dropped = 'dropped'">Done</div>
      <div id="note" contenteditable role="textbox" aria-label="Note"><p>Old <b>text</b></p></div>
      <nav><span>Tools</span><button onclick="out.textContent = dropped + ' ' + note.textContent">Count</button></nav>`;
    const drag: Draft = { action: 'drag', target: { text: 'Card' }, to: { text: 'Done' } };
    const steps = [
      drag,
      fill('Note', 'New text'),
      { action: 'hover', target: { text: 'Tools' } } as const,
      click('Count'),
    ];
    expect(await resultOf(page, steps)).toBe('dropped New text');
  });

  test('clicks again when the first click came before hydration', async () => {
    const page = `<button>Show</button><script>
      addEventListener('click', () => (document.querySelector('button').onclick = () => (out.textContent = 'Shown')))</script>`;
    expect(await resultOf(page, [click('Show', { expect: { text: 'Shown' } })])).toBe('Shown');
  });

  test('reads the debounced result, and not the one before it', async () => {
    site.routes['/find'] = ({ query }) => delay(200, { body: `Found ${query.get('q')}` });
    const page = `<label>Find <input oninput="clearTimeout(this.timer);
      this.timer = setTimeout(async () => (out.textContent = await (await fetch('/find?q=' + value)).text()), 400)"></label>`;
    expect(await resultOf(page, [fill('Find', 'rope')])).toBe('Found rope');
  });

  test('records an optional step whose target is missing as skipped', async () => {
    site.routes['/'] = '<p>No banner</p>';
    const { steps } = await run(skill([click('Accept cookies', { optional: true })]));
    expect(steps[1]).toMatchObject({ status: 'skipped', reason: expect.any(String), durationMs: expect.any(Number) });
  });
});

describe('extraction', () => {
  test("returns this run's value, for this run's input", async () => {
    let loads = 0;
    site.routes['/'] = () =>
      `<table><tr><td>A-1<td class="due">${++loads}<tr><td>B-2<td class="due">${loads * 100}</table>`;
    const target = { css: '.due', within: { role: 'row', hasText: '{{inputs.invoice}}' } };
    const reading = skill([{ action: 'extract', fields: { due: { target, type: 'number' } } }], {
      inputs: { invoice: {} },
    });
    expect((await run(reading, { inputs: { invoice: 'A-1' } })).output).toEqual({ due: 1 });
    expect((await run(reading, { inputs: { invoice: 'B-2' } })).output).toEqual({ due: 200 });
  });

  test('reads a table across its pages, and takes an empty list for an answer', async () => {
    site.routes['/'] = ({ query }) =>
      `<table><tr><th>Item<th>Stock<tr><td>Rope<td>${query.get('p') ?? 1}</table><i>No notes</i>${query.has('p') ? '' : '<a href="?p=2">Next</a>'}`;
    const fields = {
      rows: { target: { css: 'table' }, table: true, next: { text: 'Next' } },
      notes: { target: { css: 'li' }, each: true as const, empty: { text: 'No notes' } },
    };
    const { output } = await run(skill([{ action: 'extract', fields }]));
    expect(output).toEqual({
      rows: [
        { Item: 'Rope', Stock: '1' },
        { Item: 'Rope', Stock: '2' },
      ],
      notes: [],
    });
  });
});

test('a site that is down fails the navigation, with the evidence for triage', async () => {
  site.routes['/'] = { status: 503, body: '<h1>Back soon</h1>' };
  const report = await run(skill([]));
  expect(report).toMatchObject({ failure: { kind: 'navigation' }, page: { status: 503, text: 'Back soon' } });
  expect(report.screenshot?.length).toBeGreaterThan(0);

  site.routes['/'] = (_, response) => void response.destroy();
  expect((await run(skill([]))).failure?.message).toContain('net::ERR_');
});

test('a page that stops responding fails its step, and does not hang the run', async () => {
  site.routes['/'] = '<button onclick="for (;;);">Spin</button>';
  const impatient = { ...browserEnv, timeouts: { frozenMs: 1000 } };
  const report = await replay(impatient, skill([click('Spin')]), { inputs: {}, effects: { mode: 'stop' } });
  expect(report.failure?.message).toContain('stopped responding');
});
