import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { joinRows } from '../../engine/replay/scrolled-rows.js';
import type { Field } from '../../engine/skill/field.js';
import { setScene } from '../browser/scene.js';

const { site, skill, run } = await setScene();
const read = (field: Field) => run(skill([{ action: 'extract', fields: { rows: field } }]));
const ITEMS = { target: { css: 'li' }, each: true } as const;
const PAGED = { ...ITEMS, next: { text: 'Next' } };
const TABLE = { target: { css: 'table' }, table: true };

describe('a list that scrolls', () => {
  /** Reuses ten elements in turn, and gives three rows running the same text. */
  const virtual = (
    box: string,
  ) => `<div id=box style="${box}"><ul id=list style="height:1800px;position:relative;margin:0"></ul></div><script>
    list.innerHTML = '<li style="position:absolute;height:100px">'.repeat(10);
    const draw = () => { const from = Math.min(8, Math.max(0, Math.floor((box.scrollTop + scrollY - 8) / 100)));
      for (let n = from; n < from + 10; n++) { const row = list.children[n % 10]; row.textContent = Math.floor(n / 3); row.style.top = n * 100 + 'px'; } };
    box.onscroll = onscroll = draw; draw();</script>`;

  it.each([
    ['a box', 'height:300px;overflow:auto'],
    ['the window', ''],
  ])('in %s gives every row once, though it draws only some', async (_, box) => {
    site.routes['/'] = virtual(box);
    expect((await read(ITEMS)).output.rows).toEqual(Array.from({ length: 18 }, (_, n) => `${Math.floor(n / 3)}`));
  });

  it('is read until it loads no more, and stops the run if loading fails', async () => {
    const item = (text: string): string => `<li style="height:150px">${text}`;
    site.routes['/'] = `<ul id=list style="height:200px;overflow:auto">${item('a')}${item('b')}</ul><script>
      list.onscroll = async () => { if (list.scrollTop < 90) return; list.onscroll = null;
        const reply = await fetch('/more'); if (reply.ok) list.insertAdjacentHTML('beforeend', await reply.text()); };</script>`;
    site.routes['/more'] = { body: item('c') };
    expect((await read(ITEMS)).output.rows).toEqual(['a', 'b', 'c']);
    site.routes['/more'] = { status: 500 };
    expect((await read(ITEMS)).failure?.message).toContain('GET /more answered with status 500');
  });

  it('stops the run if it says that it has rows that cannot be reached', async () => {
    site.routes['/'] = '<table aria-rowcount=41><tr><th>A<th>B<tr><td>1<td>2</table>';
    expect((await read(TABLE)).failure?.message).toContain('has 40 rows, and only 1 could be read');
  });

  it('is joined from any overlapping views, whatever its rows say', () => {
    const texts = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { minLength: 1, maxLength: 40 });
    fc.assert(
      fc.property(texts, fc.integer({ min: 1, max: 5 }), (all, stride) => {
        const rows = all.map((raw, at) => ({ raw, top: at * 30, left: 0, height: 30 }));
        const views = rows.flatMap((_, at) => (at % stride === 0 ? [rows.slice(at, at + 6)] : []));
        expect(views.reduce(joinRows, [])).toEqual(rows);
      }),
      { seed: 11, numRuns: 500 },
    );
  });
});

describe('a list of pages', () => {
  const asking = (then: string) =>
    `<ul id=list><li>a<li>b</ul><button onclick="fetch('/two').then(() => { ${then} })">Next</button>`;

  it.each([
    ['fails', asking(''), { status: 500 }, 'GET /two answered with status 500'],
    ['fails and shows a message', asking("list.innerHTML = '<li>Sorry'"), { status: 503 }, 'status 503'],
    ['answers with no rows', asking(''), { json: { error: 'busy' } }, 'the list stayed as it was'],
    ['is a login page', '<li>a</li><a href=/two>Next</a>', '<input type=password>', 'the list is gone'],
    ['breaks the script', '<li>a</li><button onclick="missing()">Next</button>', '', 'missing is not defined'],
    ['has two links', '<a href=/two>Next</a><li>a</li><a href=/two>Next</a>', '', 'nth: 0'],
  ])('stops the run when the next page %s', async (_, page, reply, message) => {
    site.routes = { '/': page, '/two': reply };
    expect((await read(PAGED)).failure?.message).toContain(message);
  });

  it('warns when it is cut at maxPages, and only then', async () => {
    site.routes['/'] = '<li>a</li><a href=/two>Next</a>';
    site.routes['/two'] = '<li>b</li><span class=disabled><a href=#>Next</a></span>';
    const [cut, whole] = [await read({ ...PAGED, maxPages: 1 }), await read({ ...PAGED, maxPages: 2 })];
    expect(cut).toMatchObject({ output: { rows: ['a'] }, warnings: [expect.stringContaining('cut at maxPages')] });
    expect(whole).toMatchObject({ output: { rows: ['a', 'b'] }, warnings: [] });
  });
});

it('gives a cell that spans rows or columns to each, and every column a name of its own', async () => {
  site.routes['/'] =
    `<table><thead><tr><th rowspan=2>Town<th colspan=2>Sales<th rowspan=2>Note<th rowspan=2>Note<th>Costs
    <tr><th>Q1<th>Q2<th>Q1<tbody><tr><th colspan=6>North
    <tr><td rowspan=2>Oslo<td>1<td>2<td>a<td>b<td>3<tr><td colspan=2>shut<td>c<td>d<td>4</table>`;
  expect((await read(TABLE)).output.rows).toEqual([
    { Town: 'Oslo', 'Sales Q1': '1', Q2: '2', Note: 'a', 'Note 2': 'b', 'Costs Q1': '3' },
    { Town: 'Oslo', 'Sales Q1': 'shut', Q2: 'shut', Note: 'c', 'Note 2': 'd', 'Costs Q1': '4' },
  ]);
});
