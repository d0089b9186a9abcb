import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { convertRecording } from '../../engine/import/convert.js';
import type { Draft, DraftOptions } from '../../engine/import/draft.js';
import { shapeOf } from '../../engine/import/first-sample.js';
import { parseCatalog } from '../../engine/skill/catalog.js';
import { skillFiles } from '../../engine/skill/write.js';
import { problemsOf } from './shop.js';

const OPEN = { type: 'navigate', url: 'https://shop.test/' };
const click = (...selectors: (string | string[])[]): object => ({ type: 'click', selectors });
const change = (selector: string, value: string): object => ({ type: 'change', selectors: [[selector]], value });
const keys = (...names: string[]): object[] =>
  names.flatMap((key) => [
    { type: 'keyDown', key },
    { type: 'keyUp', key },
  ]);
const record = (steps: unknown[], options: Partial<DraftOptions> = {}): Draft =>
  convertRecording('r.json', JSON.stringify({ title: 'Shop', steps }, null, 1), { name: 'shop', ...options });
const script = (body: string): Draft =>
  convertRecording(
    'r.spec.ts',
    `import { test, expect } from '@playwright/test';\ntest('test', async ({ page }) => {\nawait page.goto('https://shop.test/');\n${body}\n});`,
    { name: 'shop' },
  );
const stepsOf = ({ skill }: Draft): object[] =>
  skill.playbook.steps.slice(1).map(({ id: _, intent: __, ...step }) => step);
const written = ({ skill }: Draft): string => [...skillFiles(skill).values()].join('\n');
const errorsOf = ({ skill }: Draft): unknown[] =>
  parseCatalog(skillFiles(skill)).problems.filter(({ severity }) => severity === 'error');

describe('a Recorder file', () => {
  it('gives inputs named after their fields, also where a value comes back in a selector', () => {
    const draft = record([
      { type: 'navigate', url: 'chrome://new-tab-page/' },
      OPEN,
      change('aria/Ship\u200b to (city)[role="textbox"]', 'Oslo'),
      ...keys('Enter'),
      { type: 'keyUp', key: 'Enter' },
      click(['#r1'], ['aria/Send to Oslo', 'aria/[role="generic"]']),
      click('#more'),
      click('#more'),
    ]);
    expect(draft.skill.contract).toMatchObject({ url: 'https://shop.test/', inputs: { shipTo: { default: 'Oslo' } } });
    expect(stepsOf(draft)).toEqual([
      { action: 'fill', target: { role: 'textbox', name: 'Ship to (city)' }, value: '{{inputs.shipTo}}' },
      { action: 'press', key: 'Enter' },
      { action: 'click', target: { name: 'Send to {{inputs.shipTo}}' } },
      { action: 'click', target: { css: '#more' } },
      { action: 'click', target: { css: '#more' } },
    ]);
    expect(draft.alternatives['click-send-to']).toEqual([{ name: 'Send to {{inputs.shipTo}}' }, { css: '#r1' }]);
  });

  it('leaves no password behind: by selector only, in stages, in stray keys, in selectors and in addresses', () => {
    const draft = record([
      { type: 'navigate', url: 'https://shop.test/in;jsessionid=0123456789abc?token=9876543210fed' },
      click('#txtPwd'),
      ...keys('Q'),
      change('#txtPwd', 'Qz'),
      ...keys('CapsLock', '7', 'Backspace'),
      change('#txtPwd', 'Qz7 &canary'),
      ...keys('y'),
      click(['aria/Show Qz7 &canary'], ['#show']),
      {
        ...click('#go'),
        assertedEvents: [{ url: 'https://shop.test/home/;jsessionid=0123456789abc?p=Qz7%20%26canary' }],
      },
    ]);
    expect(written(draft) + JSON.stringify(draft.alternatives)).not.toMatch(/Qz|canary|0123456789|9876543210|press/);
    expect(draft.recordedSecrets).toEqual({ TOKEN: '9876543210fed', TXT_PWD: 'Qz7 &canary' });
    expect(stepsOf(draft).slice(2)).toMatchObject([{ target: { css: '#show' } }, { expect: { url: '/home/' } }]);
    expect(errorsOf(draft)).toEqual([]);
  });

  it("keeps the site's own words when the password is one of them", () => {
    const draft = record([{ ...OPEN, url: 'https://shop.test/password/' }, change('#password', 'password')]);
    expect(draft.skill.playbook.steps).toMatchObject([
      { url: 'https://shop.test/password/' },
      { target: { css: '#password' }, value: '{{secrets.PASSWORD}}' },
    ]);
  });

  it("does not pin the recorded result's text, and reads outputs last", () => {
    const steps = [OPEN, { type: 'waitForElement', selectors: [['aria/12 left'], ['#stock'], ['text/12 left']] }];
    expect(stepsOf(record(steps))).toEqual([{ action: 'wait', expect: { visible: { css: '#stock', nth: 0 } } }]);
    expect(stepsOf(record(steps, { outputs: { stock: '#stock' } }))).toEqual([
      { action: 'extract', fields: { stock: { target: { css: '#stock', nth: 0 } } } },
    ]);
  });

  it('follows frames, and reads another address as a tab or else as a frame', () => {
    const draft = record([
      OPEN,
      { ...click('#a'), frame: [1, 0] },
      { ...click('#b'), target: 'https://pay.test/x' },
      click('#c'),
    ]);
    expect(stepsOf(draft)).toMatchObject([
      { target: { frame: { nth: 0, frame: { nth: 1 } } }, expect: { newTab: true } },
      { target: { css: '#b' } },
      { action: 'switch-tab', tab: 0 },
      { target: { css: '#c' } },
    ]);
    expect(draft.otherReading?.skill.playbook.steps[2]).toMatchObject({
      target: { frame: { css: 'iframe[src^="https://pay.test"]' } },
    });
    expect(draft.skill.contract.origins).toEqual(['https://shop.test', 'https://pay.test']);
  });

  it('warns, by number, of a key step with no key and a step from another tool', () => {
    expect(record([OPEN, { type: 'keyDown' }, { type: 'snapshot' }]).warnings).toMatchObject([
      { line: 8, message: expect.stringMatching(/^Step 2: .*no key/) },
      { line: 11, message: expect.stringMatching(/^Step 3: .*"snapshot"/) },
    ]);
  });

  it('is refused, by number, for every step with no selector or a wrong shape', () => {
    expect(
      problemsOf(() => record([OPEN, click(), click([]), { type: 'change', value: 4 }])).map(({ message }) => message),
    ).toEqual([
      'Step 2: This click has no selector.',
      'Step 3: This click has no selector.',
      'Step 4: value must be text, not a number.',
    ]);
  });

  it('is refused with its line when it is not JSON, without quoting it', () => {
    const [problem] = problemsOf(() =>
      convertRecording('r.json', '{\n"steps": [\n{"value": "canary"},\n]}', { name: 'shop' }),
    );
    expect(problem).toMatchObject({ file: 'r.json', line: 3, message: expect.not.stringContaining('canary') });
  });

  it('always gives a skill that lints and holds no typed password', () => {
    const selector = fc.constantFrom(
      '#a',
      'aria/Name',
      'aria/名前',
      'text/Go on',
      'xpath///a',
      '[data-test=x]',
      'aria/constructor',
      'aria/2',
    );
    const step = fc.oneof(
      selector.map((one) => click(one)),
      fc.tuple(selector, fc.string()).map(([one, value]) => change(one, value)),
      fc.constantFrom(
        change('#pass', 'c4nary!'),
        click(['text/c4nary!'], ['#x']),
        OPEN,
        { type: 'scroll', y: 9 },
        ...keys('Tab', 'Shift', 'a', ' '),
      ),
    );
    fc.assert(
      fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
        const draft = record([OPEN, change('#pass', 'c4nary!'), ...steps]);
        expect(errorsOf(draft)).toEqual([]);
        expect(written(draft)).not.toContain('c4nary');
      }),
      { seed: 7, numRuns: 150 },
    );
  });
});

describe('a Playwright script', () => {
  it('gives targets for chained locators and frames', () => {
    const draft = script(`
      await page.getByRole('row').filter({ hasText: /^Tea$/ }).getByRole('button', { name: 'Edit' }).first().click({ button: 'right' });
      await page.locator('iframe').nth(1).contentFrame().getByLabel('Size').selectOption('L');
      const box = page.getByTestId('gift');
      await box.check();
      await expect(page.getByText('Saving')).not.toBeVisible();`);
    expect(stepsOf(draft)).toEqual([
      {
        action: 'right-click',
        target: { role: 'button', name: 'Edit', nth: 0, within: { role: 'row', hasText: 'Tea' } },
      },
      { action: 'select', target: { label: 'Size', frame: { css: 'iframe', nth: 1 } }, value: '{{inputs.size}}' },
      { action: 'check', target: { testId: 'gift' } },
      { action: 'wait', expect: { hidden: { text: 'Saving' } } },
    ]);
  });

  it('drops a stray first navigation, the stages of a password and a closing log-out', () => {
    const draft = script(`
      await page.goto('https://shop.test/login');
      await page.getByLabel('Password').fill('c');
      await page.getByLabel('Password').press('CapsLock');
      await page.getByLabel('Password').click();
      await page.getByLabel('Password').fill('cANARY-1');
      await page.getByLabel('Code').fill(process.env.SHOP_CODE!);
      await page.getByRole('link', { name: 'Log out' }).click();`);
    expect(draft.skill.playbook.steps).toMatchObject([
      { url: 'https://shop.test/login' },
      { value: '{{secrets.PASSWORD}}' },
      { value: '{{secrets.SHOP_CODE}}' },
    ]);
    expect(written(draft)).not.toContain('ANARY');
    expect(draft.warnings.map(({ message }) => message).join()).toMatch(/first navigation.*log-out/);
  });

  it('follows popups, downloads, dialogs and file choosers', () => {
    const draft = script(`
      const page1Promise = page.waitForEvent('popup');
      const downloadPromise = page.waitForEvent('download');
      await page.getByText('Invoice').click();
      const page1 = await page1Promise;
      const download = await downloadPromise;
      await page1.close();
      const [page2] = await Promise.all([page.waitForEvent('popup'), page.click('#help')]);
      page2.once('dialog', (dialog) => { console.log(dialog.message()); dialog.accept(); });
      await page2.getByText('Sure').click();
      const chooser = page.waitForEvent('filechooser');
      await page.getByText('Attach').click();
      const fileChooser = await chooser;
      await fileChooser.setFiles('/home/me/a.pdf');`);
    expect(draft.warnings).toEqual([]);
    expect(stepsOf(draft)).toEqual([
      { action: 'click', target: { text: 'Invoice' }, expect: { download: {} } },
      { action: 'click', target: { css: '#help' }, expect: { newTab: true } },
      { action: 'click', target: { text: 'Sure' }, dialog: { accept: true } },
      { action: 'switch-tab', tab: 0 },
      { action: 'upload', target: { text: 'Attach' }, value: '{{inputs.attach}}' },
    ]);
    expect(errorsOf(draft)).toEqual([]);
  });

  it('is read in its library form, never run, with each line that was not converted', () => {
    const source = `const { chromium } = require('playwright');
      (async () => {
        const browser = await chromium.launch({ headless: false });
        const context = await browser.newContext({ viewport: { width: 800, height: 600 } });
        const page = await context.newPage();
        await page.goto('https://shop.test/');
        globalThis.scriptWasRun = true;
        for (const n of [1, 2]) await page.click('#more');
        await page.getByLabel('Day').fill(new Date().toString());
        await page.mouse.click(3, 4);
        await context.close();
        await browser.close();
      })();`;
    const draft = convertRecording('r.js', source, { name: 'shop' });
    expect(draft.warnings.map(({ line }) => line)).toEqual([7, 8, 9, 10]);
    expect(draft.skill.playbook).toMatchObject({
      environment: { viewport: { width: 800 } },
      steps: [{ action: 'navigate' }],
    });
    expect('scriptWasRun' in globalThis).toBe(false);
  });

  it('needs a base for a relative address', () => {
    const convert = (baseUrl?: string): Draft =>
      convertRecording('r.js', "await page.goto('/in');", { name: 'shop', baseUrl });
    expect(convert('https://shop.test').skill.contract.url).toBe('https://shop.test/in');
    expect(() => convert()).toThrow('give --base-url');
  });

  it('is refused with its line when it does not parse', () => {
    expect(problemsOf(() => script('await page.click(;'))).toMatchObject([{ file: 'r.spec.ts', line: 4 }]);
  });
});

describe('a skill in prose', () => {
  it('gives a contract and hints from an autobrowse task', () => {
    const task =
      '# Task: Find a train\n\n## URL\nhttps://rail.test/plan.\n\n## Inputs\n- **From station**: where to start\n- Password: canary\n\n## Steps\n1. Search\n\n## Output\n```json\n{"success": true, "trains": [{"price": 3}]}\n```\n';
    const draft = convertRecording('task.md', task, { name: 'trains', strategy: 'The list loads late.' });
    expect(draft.skill.contract).toMatchObject({
      goal: 'Find a train',
      url: 'https://rail.test/plan',
      inputs: { fromStation: { description: 'where to start' } },
      secrets: { PASSWORD: {} },
      output: { properties: { trains: { type: 'array', items: { properties: { price: { type: 'number' } } } } } },
    });
    expect(draft.skill.strategy).toMatch(/1\. Search.*The list loads late/s);
    expect(written(draft)).not.toContain('canary');
  });

  it('does not count a browse.sh skill as verified because it says so', () => {
    const manual =
      '---\nname: tides\ndescription: Read the tides\nwebsite: tides.test\nverified: true\nrecommended_method: api\n---\n## Workflow\nOpen it.';
    const { contract, playbook, strategy } = convertRecording('SKILL.md', manual, { name: 'tides' }).skill;
    expect([contract.goal, contract.origins, playbook.verifiedAt]).toEqual([
      'Read the tides',
      ['https://tides.test'],
      undefined,
    ]);
    expect(strategy).toContain('recommends this method: api');
  });
});

describe('the shape of a changing output', () => {
  it('fits later values and not an error message', () => {
    const shape = new RegExp(shapeOf('Total: $9.50 (a1b2)', 'Total: $12.00 (77zz)'));
    expect([shape.test('Total: $1,040.25 (q9)'), shape.test('Something went wrong')]).toEqual([true, false]);
  });

  it('always fits the two values that it came from', () => {
    const text = fc.string({ minLength: 1 }).map((value) => `${value.trim()}x`);
    fc.assert(
      fc.property(text, text, (first, second) => {
        expect([first, second].map((value) => new RegExp(shapeOf(first, second)).test(value))).toEqual([true, true]);
      }),
      { seed: 8 },
    );
  });
});
