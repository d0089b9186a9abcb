import { describe, expect, it } from 'vitest';
import { type Adoption, adopt } from '../../engine/import/adopt.js';
import { convertRecording } from '../../engine/import/convert.js';
import type { DraftOptions } from '../../engine/import/draft.js';
import { lintSkill } from '../../engine/skill/lint.js';
import { skillFiles } from '../../engine/skill/write.js';
import { verify } from '../../engine/verify/verify.js';
import { setScene } from '../browser/scene.js';
import { serve } from '../sites/serve.js';

const { site, browserEnv, run, writes } = await setScene();
const click = (selector: string, more = {}): object => ({ type: 'click', selectors: [[selector]], ...more });
const change = (selector: string, value: string): object => ({ type: 'change', selectors: [[selector]], value });

function imported(steps: object[], options: Partial<DraftOptions> = {}): Promise<Adoption> {
  const recording = JSON.stringify({ steps: [{ type: 'navigate', url: `${site.origin}/` }, ...steps] });
  return adopt(browserEnv, convertRecording('recording.json', recording, { name: 'test', ...options }));
}

describe('importing with a replay', () => {
  it('expects a stable output, only the shape of a changing one, and runs with other inputs', async () => {
    let visits = 0;
    site.routes['/'] =
      '<form action=/found><label>City <input id=f1 name=city></label><button id=b1>Search</button></form>';
    site.routes['/found'] = ({ query }) =>
      `<h1 id=city>Hotels in ${query.get('city')}</h1><p id=count>Visitor ${++visits}</p>`;
    const { skill, warnings } = await imported([change('aria/City', 'Oslo'), click('#b1')], {
      outputs: { city: '#city', count: '#count' },
    });

    expect(skill.playbook.steps[2]).toMatchObject({
      intent: 'Click "Search"',
      target: { role: 'button', name: 'Search' },
    });
    expect(skill.playbook.verifiedAt).toMatch(/^\d{4}-\d\d-\d\d$/);
    expect(skill.contract.samples).toMatchObject([
      { expect: { city: 'Hotels in Oslo' }, checks: [{ field: 'count' }] },
    ]);
    expect(warnings).toEqual([expect.stringContaining('"count" differed')]);
    expect((await verify(browserEnv, skill)).passed).toBe(true);
    expect((await run(skill, { inputs: { city: 'Rome' } })).output).toEqual({
      city: 'Hotels in Rome',
      count: 'Visitor 6',
    });
  });

  it('warns when a selector by position lands on something other than what was recorded', async () => {
    site.routes['/'] = '<div><button>Bergen</button></div>';
    const { warnings } = await imported([{ type: 'click', selectors: [['div > button'], ['text/Add Oslo']] }]);
    expect(warnings).toEqual([expect.stringContaining('recorded on "Add Oslo" now lands on "Bergen"')]);
  });

  it.each([
    ['Saved: Oslo,', 1],
    ['Saved: Porto', 0],
  ])('compares its result with the recorded "%s"', async (words, count) => {
    site.routes['/'] = '<p id=status>Saved: Porto, Rome</p>';
    const closing = { type: 'waitForElement', selectors: [['#status'], [`text/${words}`]] };
    const { warnings } = await imported([closing], { outputs: { status: '#status' } });
    expect(warnings.filter((warning) => warning.includes('The recording ended on'))).toHaveLength(count);
  });

  it('keeps the point of a click on a slider and of a double click in an editor, and of no other', async () => {
    site.routes['/'] =
      `<div class=slider style="width:400px;height:10px" onclick="out.append(Math.round(event.offsetX/40))"></div>
      <p contenteditable id=draft>Tickets go on sale on Monday</p>
      <button onmousedown="out.append(' '+getSelection())">Mark</button><p id=out></p>`;
    const at = (offsetX: number): object => ({ offsetX, offsetY: 5 });
    const steps = [
      click('.slider', at(320)),
      click('#draft', { ...at(12), type: 'doubleClick' }),
      click('button', at(9)),
    ];
    const { skill } = await imported(steps, { outputs: { out: '#out' } });
    expect(skill.contract.samples[0].expect).toEqual({ out: '8 Tickets' });
    expect(skill.playbook.steps.filter((step) => 'at' in step)).toHaveLength(2);
  });

  it("clicks a tree's expander and not its entry, and knows a styled switch by its label", async () => {
    const icon = 'style="display:inline-block;width:16px;height:16px"';
    const entry = (name: string): string =>
      `<li role=treeitem><i class=expander ${icon}></i><a href=#>${name}</a></li>`;
    const toggle = (name: string): string =>
      `<label><input type=checkbox hidden><span class=knob ${icon}></span>${name}</label>`;
    site.routes['/'] = `<ul onclick="out.textContent=event.target.className">${entry('Finance')}${entry('Legal')}</ul>
      ${toggle('Courses')}${toggle('Exams')}<p id=out></p>`;
    const { skill } = await imported([click('li + li > i'), click('label > span')], { outputs: { out: '#out' } });
    expect(skill.contract.samples[0].expect).toEqual({ out: 'expander' });
    expect(skill.playbook.steps.slice(1, 3)).toMatchObject([
      { target: { css: 'i.expander', within: { hasText: 'Legal' } } },
      { target: { role: 'checkbox', name: 'Courses' } },
    ]);
  });

  it('takes a click on the matching letters of a suggestion as a click on the suggestion', async () => {
    site.routes['/'] = '<div onclick=1><p><span>Con</span>tracts</p><p><span>Con</span>fidential</p></div>';
    const { skill } = await imported([click('p + p > span')]);
    expect(skill.playbook.steps[1]).toMatchObject({ target: { text: 'Confidential' } });
  });

  it('clicks the link that was recorded, and not the cell that the recorder named it by', async () => {
    site.routes['/'] =
      `<table width=300><tr><td><a onclick="out.textContent='Opened'">23</a></table><p id=out>Month</p>`;
    const selectors = [['aria/23', 'aria/[role="generic"]'], ['td > a']];
    const { skill } = await imported([{ type: 'click', selectors }], { outputs: { out: '#out' } });
    expect(skill.contract.samples[0].expect).toEqual({ out: 'Opened' });
  });

  it("reads an output through Puppeteer's shadow combinator", async () => {
    site.routes['/'] = '<b>Outer</b><my-card><template shadowrootmode=open><b>Inner</b></template></my-card>';
    const { skill } = await imported([], { outputs: { out: 'my-card >>>> b' } });
    expect(skill.contract.samples[0].expect).toEqual({ out: 'Inner' });
  });

  it('presses no key that would remove a tag from an empty tag box', async () => {
    site.routes['/'] = `<p id=tags>Oslo</p><input id=tag type=select-one onkeyup=1>
      <script>tag.addEventListener('keydown', ({ key }) => { if (key === 'Delete' && !tag.value) tags.textContent = 'None' })</script>`;
    const { skill } = await imported([change('#tag', 'Porto')], { outputs: { tags: '#tags' } });
    expect(skill.contract.samples[0].expect).toEqual({ tags: 'Oslo' });
  });

  it('types key by key into a field of an unknown type that listens for keys', async () => {
    site.routes['/'] = `<input id=town type=select-one><p id=hint>None</p>
      <script>town.addEventListener('keyup', () => { hint.textContent = 'Add ' + town.value })</script>`;
    const { skill } = await imported([change('#town', 'Berg')], { outputs: { hint: '#hint' } });
    expect(skill.contract.samples).toMatchObject([{ expect: { hint: 'Add Berg' } }]);
  });

  it('stops before an effect, declares it, and checks the page before it', async () => {
    site.routes['/'] = '<form action=/basket><label>Item <input name=item></label><button>Continue</button></form>';
    site.routes['/basket'] = ({ query }) =>
      `<p>1 of ${query.get('item')}</p><form method=post action=/orders><button>Place order</button></form>`;
    const { skill, warnings } = await imported([
      change('aria/Item', 'Green tea'),
      click('aria/Continue'),
      click('aria/Place order'),
    ]);

    expect(skill.contract).toMatchObject({
      effects: { 'place-order': { risk: 'order' } },
      checks: [{ check: 'url', contains: '/basket', when: 'before-effect' }],
      samples: [{ checks: [{ check: 'page', contains: '{{inputs.item}}', when: 'before-effect' }] }],
    });
    expect(warnings.join()).toContain('untested: click-place-order');
    expect(lintSkill(skill)).toEqual([]);
    expect((await verify(browserEnv, skill)).passed).toBe(true);
    expect(writes()).toEqual([]);
  });

  it('makes a secret of a password that only the page knows to be one', async () => {
    site.routes['/'] =
      '<form method=post action=/login><input id=second type=password name=p><button>Log in</button></form>';
    site.routes['/login'] = ({ body }) => `<h1>${body === 'p=canary-77' ? 'Welcome' : 'Refused'}</h1>`;
    const { skill } = await imported([change('#second', 'canary-77'), click('aria/Log in')], {
      outputs: { greeting: 'h1' },
    });

    expect(skill.contract).toMatchObject({ secrets: { SECOND: {} }, samples: [{ expect: { greeting: 'Welcome' } }] });
    expect([...skillFiles(skill).values()].join()).not.toContain('canary');
  });

  it('finds that what looked like a popup is a frame of another origin', async () => {
    const other = await serve({ '/': '<button onclick="parent.postMessage(1, `*`)">Choose</button>' });
    site.routes['/'] =
      `<iframe src="${other.origin}/"></iframe><p>None</p><script>onmessage = () => document.querySelector('p').textContent = 'Chosen'</script>`;
    const { skill } = await imported([click('aria/Choose', { target: `${other.origin}/` })], {
      outputs: { state: 'p' },
    }).finally(other.close);
    expect(skill.contract.samples[0]?.expect).toEqual({ state: 'Chosen' });
  });

  it('says which step failed, and which blocked origin the page may need', async () => {
    const scripts = await serve({ '/app.js': { body: 'document.body.innerHTML = "<button>Start</button>"' } });
    site.routes['/'] = `<body><script src="${scripts.origin}/app.js"></script>`;
    await expect(imported([click('aria/Start')])).rejects.toThrow(
      new RegExp(`at step "click-start".*--origin ${scripts.origin}`),
    );
    expect(scripts.visits).toEqual([]);
    const { skill } = await imported([click('aria/Start')], { origins: [scripts.origin] }).finally(scripts.close);
    expect(skill.contract.origins).toEqual([site.origin, scripts.origin]);
  });
});
