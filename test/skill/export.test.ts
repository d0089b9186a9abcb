import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from '@babel/parser';
import fc from 'fast-check';
import { TOTP } from 'otpauth';
import { describe, expect, it } from 'vitest';
import { exportScript } from '../../engine/export/script.js';
import { packagePath } from '../../engine/package-root.js';
import type { Skill } from '../../engine/skill/skill.js';
import { click, executablePath, setScene } from '../browser/scene.js';

const { site, browserEnv, skill, run, writes } = await setScene();
mkdirSync(join(browserEnv.root, 'node_modules'));
symlinkSync(packagePath('node_modules/playwright'), join(browserEnv.root, 'node_modules/playwright'));

/** Runs the script in a folder that has Playwright and nothing of Belay. */
async function runExported(
  exported: Skill,
  args: string[] = [],
  env = {},
): Promise<{ code: unknown; stdout: string; stderr: string }> {
  writeFileSync(join(browserEnv.root, 'script.mjs'), exportScript(exported));
  const options = { cwd: browserEnv.root, env: { ...process.env, BELAY_BROWSER_PATH: await executablePath(), ...env } };
  return new Promise((done) =>
    execFile(process.execPath, ['script.mjs', ...args], options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

describe('an exported script', () => {
  it('gives the same output under plain Playwright as the skill does in Belay', async () => {
    site.routes['/'] = `<form action=/list target=_blank><span>City:</span> <input name=city>
      <label>Day <input name=day></label><select aria-label=Size name=size><option>S<option value=l>Large</select>
      <label><input type=checkbox name=gift> Gift</label><button>SEARCH</button></form>`;
    site.routes['/list'] = ({ query }) => `<dl><dt>Asked</dt><dd>${[...query.values()].join(' ')}</dd></dl>
      <table><thead><tr><th>Name<th>Price<tbody><tr><td>${query.get('city')} Inn<td>€1,200.50<tr><td>Other<td>€90</table>
      <ul><li><a href=/a>One</a></ul><button onclick="document.querySelector('ul').innerHTML += '<li><a href=/b>Two</a>'; this.disabled = true">More</button>
      <p id=built>Mar 4, 1998</p><p id=host>Ng, Ann</p>
      <iframe title=Map srcdoc="<p data-qa=zone>Zone 4</p>"></iframe>`;
    const hotels = skill(
      [
        { action: 'fill', target: { role: 'textbox', beside: 'City' }, value: '{{inputs.city}}' },
        { action: 'type', target: { label: 'Day' }, value: '{{inputs.day|date:D MMM YYYY}}' },
        { action: 'select', target: { role: 'combobox', name: 'Size' }, value: 'Large' },
        { action: 'check', target: { name: 'Gift' } },
        click('Search', { expect: { newTab: true, url: '/list', text: 'Asked', request: 'GET /list' } }),
        {
          action: 'extract',
          fields: {
            asked: { target: { beside: 'Asked' } },
            price: { target: { column: 'Price', within: { role: 'row', hasText: '{{inputs.city}}' } }, type: 'number' },
            built: { target: { css: '#built' }, rewrite: { date: 'DD.MM.YYYY', from: 'MMM D, YYYY' } },
            host: { target: { css: '#host' }, pattern: '(.+), (.+)', rewrite: { text: '$2 $1' } },
            plain: { target: { column: 'Price', nth: 0 }, rewrite: { number: '1234.500' } },
            rows: { target: { role: 'table' }, table: true },
            links: {
              target: { role: 'listitem' },
              each: { name: {}, href: { target: { role: 'link' }, read: '@href' } },
              next: { text: 'More' },
            },
            zone: { target: { testId: 'zone', frame: { css: 'iframe' } }, pattern: '(\\d+)' },
          },
        },
      ],
      {
        inputs: { city: {}, day: { type: 'date', default: '2027-03-04' } },
        checks: [{ check: 'output', field: 'rows.0.Name', contains: '{{inputs.city}}' }],
      },
    );
    const { code, stdout, stderr } = await runExported(hotels, ['--input', 'city=São "Paulo']);
    expect([code, stderr]).toEqual([0, '']);
    expect(JSON.parse(stdout)).toMatchObject({ asked: 'São "Paulo 4 Mar 2027 l on', price: 1200.5, zone: '4' });
    expect(JSON.parse(stdout)).toMatchObject({ built: '04.03.1998', host: 'Ann Ng', plain: '1200.500' });
    expect(JSON.parse(stdout)).toEqual(
      (await run(hotels, { inputs: { city: 'São "Paulo', day: '2027-03-04' } })).output,
    );
  });

  it('types secrets and one-time codes, and stops before an effect unless it is approved', async () => {
    const seed = 'JBSWY3DPEHPK3PXP';
    site.routes['/'] =
      '<form method=post action=/orders><input aria-label=Code name=code><button>Place order</button></form>';
    site.routes['/orders'] = { headers: { 'content-disposition': 'attachment; filename=receipt.txt' }, body: 'Paid' };
    const order = skill(
      [
        { action: 'fill', target: { label: 'Code' }, value: '{{secrets.SEED}}' },
        click('Place order', { effect: 'order', expect: { download: {} } }),
      ],
      {
        secrets: { SEED: { kind: 'totp' } },
        effects: { order: {} },
        checks: [{ check: 'page', contains: 'place order', when: 'before-effect' }],
      },
    );
    expect([(await runExported(order, [], { BELAY_SECRET_SEED: seed })).code, writes()]).toEqual([3, []]);
    expect([(await runExported(order, ['--approve'], { BELAY_SECRET_SEED: seed })).code, writes()]).toEqual([
      0,
      ['POST /orders'],
    ]);
    const token = site.visits.at(-1)?.body.replace('code=', '') ?? '';
    expect(new TOTP({ secret: seed }).validate({ token, window: 4 })).not.toBeNull();
    expect(readFileSync(join(browserEnv.root, 'downloads/receipt.txt'), 'utf8')).toBe('Paid');
  });

  it("never takes a skill's words for code", () => {
    const text = fc
      .array(fc.constantFrom('"', "'", '`', '\\', '\n', '\u2028', '*/', '${', ');', 'intruder()', '{{', '}}'))
      .map((parts) => `x${parts.join('')}`);
    fc.assert(
      fc.property(text, (words) => {
        const target = { role: words, name: words, css: words, beside: words };
        const odd = skill(
          [
            { action: 'fill', target, value: words },
            { action: 'extract', fields: { [words]: { target } } },
          ],
          { goal: words },
        );
        for (const step of odd.playbook.steps) step.intent = words;
        const { tokens } = parse(exportScript(odd), { sourceType: 'module', tokens: true });
        expect(tokens?.filter(({ type, value }) => type.label === 'name' && value === 'intruder')).toEqual([]);
      }),
      { seed: 9, numRuns: 50 },
    );
  });
});
