// The commands get a remote browser, so that the test can point at an element with no display.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { afterAll, expect, test } from 'vitest';
import { packagePath } from '../../engine/package-root.js';
import { startRemoteBrowser } from '../browser/remote.js';
import { type CliResult, runCli, startCli, testEnv } from '../harness/cli.js';
import { eventually } from '../harness/eventually.js';
import { scratchRepository } from '../harness/repository.js';
import { serve } from '../sites/serve.js';

const CANARY = 'canary-7391';
const site = await serve({
  '/': `<label>Code word <input type="password"></label>
    <button onclick="found.textContent = 'Shipped'"><b>Find parcel</b></button><p id="found"></p>`,
  '/shop': '<form method="post"><button>Order</button></form>',
  'POST /shop': '<p>Thanks</p>',
});
const remote = await startRemoteBrowser();
const contract = { version: 1, goal: 'Order', url: `${site.origin}/shop`, origins: [site.origin] };
const playbook = (name: string): string => `version: 1
steps:
  - { id: open, intent: Open the shop, action: navigate, url: "${site.origin}/shop" }
  # The shop charges the saved card.
  - id: order
    intent: Order
    action: click
    target: { role: button, name: ${name} }
    effect: order
    expect: { text: Thanks }
`;
const settings = { version: 1, project: 'debugging', browser: { cdp: remote.endpoint } };
const { root, write, remove } = scratchRepository({
  'belay.yaml': { ...settings, durations: { session: '1s' } },
  'skills/order/contract.yaml': { ...contract, effects: { order: { risk: 'write' } } },
  'skills/order/playbook.yaml': playbook('Order'),
  'parcel.js': `await page.goto('${site.origin}/');
    await page.getByLabel('Code word').fill('${CANARY}');
    await page.getByRole('button', { name: 'Track parcel' }).click();`,
});
afterAll(() => Promise.all([remote.close(), site.close()]).then(remove));

const text = (path: string): string => readFileSync(join(root, path), 'utf8');
const unzipped = (path: string): string => Buffer.concat(Object.values(unzipSync(readFileSync(path)))).toString();
const orders = (): number => site.visits.filter(({ method }) => method === 'POST').length;

async function pick(args: string[], words: string, env?: NodeJS.ProcessEnv): Promise<CliResult> {
  const command = startCli(root, ['pick', ...args, '--json'], env);
  await eventually('the window', () => command.printed().includes('Click') || command.process.exitCode !== null);
  const page = remote.context.pages().findLast((open) => open.url().startsWith(site.origin));
  const box = await page?.getByText(words).boundingBox();
  if (box) await page?.mouse.click(box.x + 5, box.y + 5, { delay: 50 }).catch(() => undefined);
  return command.ended;
}

test('a failed import shows why and keeps a draft, which is mended by pointing and then imported', async () => {
  const args = ['import', 'parcel.js', '--output', 'status=#found', '--step-timeout', '500ms', '--trace', 't.zip'];
  const { code, json, stderr } = await runCli(root, [...args, '--json']);
  expect({ code, json }).toMatchObject({
    code: 1,
    json: {
      nearest: [{ element: 'button "Find parcel"', reasons: ['another name, not "Track parcel"'] }],
      draft: join(root, '.belay/drafts/parcel'),
    },
  });
  expect(stderr).toContain('button "Find parcel": another name');
  expect(stderr).toContain(`belay pick parcel ${json.stepId}`);
  expect(stderr).toContain('BELAY_SECRET_CODE_WORD');
  expect(existsSync(join(root, 'skills/parcel'))).toBe(false);
  expect(readFileSync(json.picture).subarray(6, 10).toString()).toBe('JFIF');
  const kept = readdirSync(json.draft).map((name) => text(`.belay/drafts/parcel/${name}`));
  expect([...kept, stderr, unzipped(json.trace)].join()).not.toContain(CANARY);

  const env = { BELAY_SECRET_CODE_WORD: CANARY };
  expect((await pick(['parcel', json.stepId], 'Find parcel', env)).json).toMatchObject({
    target: { role: 'button', name: 'Find parcel' },
  });
  expect((await runCli(root, ['import', '.belay/drafts/parcel', '--json'], env)).json).toMatchObject({
    verified: true,
    output: { status: 'Shipped' },
  });
  expect(existsSync(json.draft)).toBe(false);
});

test('verify shows the nearest match, and picking changes only the target and causes no effect', async () => {
  write({ 'skills/order/playbook.yaml': playbook('Order now') });
  const { stdout } = await runCli(root, ['verify', 'order', '--step-timeout', '500ms']);
  expect(stdout).toContain('button "Order": another name, not "Order now"');

  expect(await pick(['order', 'order'], 'Order')).toMatchObject({ code: 0 });
  expect(text('skills/order/playbook.yaml')).toBe(playbook('Order'));
  expect(JSON.parse(text('skills/order/anchors.json')).steps.order.element.name).toBe('Order');
  expect(orders()).toBe(0);
});

test('a stepped run waits longer than a session may last, and is done here although a cluster is set', async () => {
  // Nothing is sent to this address: the run is done on a server of its own.
  const env = { TEMPORAL_ADDRESS: new URL(site.origin).host };
  const args = ['run', 'order', '--step', '--approve', '--trace', 'run.zip'];
  const child = spawn(process.execPath, [packagePath('dist/interfaces/cli/main.js'), ...args], {
    cwd: root,
    env: testEnv(env),
  });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  const ended = new Promise((resolve) => child.on('close', resolve));
  child.stdin.write('\n');
  await eventually('the pause', () => printed.includes('Next step, order: ') || child.exitCode !== null);

  const refused = await runCli(root, [...args, '--key', 'k'], env);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('shared store.database') });
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(orders()).toBe(0);
  child.stdin.write('\n');
  expect({ code: await ended, printed }).toMatchObject({ code: 0, printed: expect.stringContaining('passed order') });
  expect(printed.match(/Next step/g)).toHaveLength(2);
  expect(orders()).toBe(1);
  expect(unzipped(join(root, 'run.zip'))).toContain('Thanks');
});
