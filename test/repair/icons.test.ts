// Controls with no words of their own, and values that only their place tells apart.
import { describe, expect, it } from 'vitest';
import { type Draft, read, setScene } from '../browser/scene.js';
import { heal, learn } from './healing.js';

const scene = await setScene();
const { site, run } = scene;
const STYLE = '<style>i { display: inline-block; width: 16px; height: 16px }</style>';
const clickOn = (css: string, more = {}): Draft => ({ action: 'click', target: { css, ...more } });

describe('an icon in a toolbar', () => {
  const page = (tools: string): string => `${STYLE}<h1>Story</h1><div class=tools>${tools}</div><output>Plain</output>
    <script>const format = (name) => { document.querySelector('output').textContent = name }</script>`;
  const icon = (name: string): string => `<i class="ed-icon-${name}" onclick="format('${name}')"></i>`;
  const tool = (name: string): string =>
    `<button data-tooltip="${name}" onclick="format('${name.toLowerCase()}')"><svg width=9 height=9></svg></button>`;

  it('is found again by what its class said', async () => {
    site.routes['/'] = page(['bold', 'italic', 'strike', 'quote'].map(icon).join(''));
    const skill = await learn(scene, [clickOn('.ed-icon-quote'), read('output')]);
    site.routes['/'] = page(['Header', 'Quote', 'Code', 'Bold', 'Italic', 'Strike'].map(tool).join(''));
    expect((await heal(scene, skill)).fixed.playbook.steps[1].target).toEqual({ css: 'button[data-tooltip="Quote"]' });
  });

  it('is not replaced by the title above it, though the result is the same without it', async () => {
    const editor = (tools: string): string =>
      `${page(tools)}<script>onclick = () => document.body.classList.toggle('blurred')</script><p id=text>Came early</p>`;
    site.routes['/'] = editor('<i class=tool onclick="text.className=1"></i>'.repeat(5));
    const skill = await learn(scene, [clickOn('i', { nth: 3 }), read('#text')]);
    site.routes['/'] = editor('');
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });

  it('owes nothing for the tooltip that the pointer raised', async () => {
    site.routes['/'] =
      page(`<style>.tooltip { position: absolute; display: none } i:hover + .tooltip { display: inline }</style>
      ${icon('bold')}<span class=tooltip>Make it stand out</span>`);
    const { anchors } = await learn(scene, [clickOn('i'), read('output')]);
    expect(anchors.steps['step-1'].achieved.appeared).toEqual(['bold']);
  });
});

describe('the sort arrow of a column', () => {
  const rows =
    '[["Desk move", 16], ["New badge", 1], ["Printer", 4], ["Cable", 6], ["Chair", 7], ["Lamp", 8], ["Key", 9]]';
  const page = (arrows: Record<string, number>): string => `${STYLE}<table>
    <thead><tr><th><span>Subject</span></th><th>Days ${Object.entries(arrows)
      .map(([name, sign]) => `<i class="arrow ${name}" onclick="sort(${sign})"></i>`)
      .join('')}</th></tr></thead><tbody id=list></tbody></table>
    <script>const draw = (all) => { list.innerHTML = all.map(([a, b]) => '<tr><td><span>' + a + '</span><td>' + b).join('') };
      const sort = (sign) => draw(${rows}.sort((a, b) => sign * (a[1] - b[1]))); draw(${rows}.reverse())</script>`;
  const steps: Draft[] = [
    clickOn('.longest'),
    { action: 'extract', fields: { result: { target: { role: 'generic', column: 'Subject', nth: 1 } } } },
  ];

  it('is not replaced by the other arrow and a reading of the last row', async () => {
    site.routes['/'] = page({ longest: -1 });
    const skill = await learn(scene, steps);
    site.routes['/'] = page({ caret: 1 });
    expect((await heal(scene, skill)).fixed).toBeUndefined();
  });
});

it("stops a target by position that has slipped to the next row's icon", async () => {
  const page = (...names: string[]): string =>
    `${STYLE}<div onclick="document.querySelector('output').textContent='Saved'">${names
      .map((name) => `<div><b>${name}</b> <em>${name} daily</em> <u>${name} by mail</u> <i class=knob></i></div>`)
      .join('')}</div><output></output>`;
  site.routes['/'] = page('Courses', 'Exams', 'News');
  const learned = await learn(scene, [clickOn('i', { nth: 0 }), read('output')]);
  const steps = learned.playbook.steps.with(1, { ...learned.playbook.steps[1], target: { css: 'i', nth: 0 } });
  site.routes['/'] = page('Exams', 'News');
  expect((await run({ ...learned, playbook: { ...learned.playbook, steps } })).failure?.kind).toBe('wrong-target');
});
