// The command line with no Temporal configured: one-off commands, and `belay up`.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { anchorsOf } from '../harness/anchored.js';
import { type RunningCli, runCli, startCli, testEnv } from '../harness/cli.js';
import { skillRepository } from '../harness/deployment.js';
import { eventually } from '../harness/eventually.js';
import { descendantsOf, survivors } from '../harness/processes.js';
import type { ScratchRepository } from '../harness/repository.js';
import { apiSkill, openShop, orderSkill, priceSkill, type Shop } from '../harness/shop.js';

let shop: Shop;
let repository: ScratchRepository;
let up: RunningCli | undefined;

beforeAll(async () => {
  shop = await openShop();
  const anchors = await anchorsOf(priceSkill(shop), testEnv());
  const skills = ['price', 'later'].map((name) => ({ ...priceSkill(shop, name), anchors }));
  repository = skillRepository([
    ...skills,
    orderSkill(shop),
    apiSkill(shop, 'often', { schedule: { cron: '*/2 * * * * *' } }),
  ]);
});

afterAll(async () => {
  await up?.stop('SIGKILL');
  await shop?.close();
  repository?.remove();
});

const belay = (...args: string[]) => runCli(repository.root, [...args, '--json']);
const proposals = (): string[] => repository.git('branch', '--list', 'belay/*').match(/\S+/g) ?? [];
const healths = async () =>
  Object.fromEntries(
    (await belay('status')).json.skills.map(({ name, health }: Record<string, string>) => [name, health]),
  );

it('exits with 2 and one JSON document on wrong usage', async () => {
  const wrong = [['run'], ['run', 'price', '--input', 'item'], ['run', 'price', '--ref', 'nowhere'], ['heal', 'prise']];
  const results = await Promise.all(wrong.map((args) => belay(...args)));
  expect(results.map(({ code }) => code)).toEqual([2, 2, 2, 2]);
  expect(results.map(({ json }) => json.error)).toEqual(
    [/missing required argument/, /NAME=VALUE/, /"nowhere" is not a branch/, /no skill named "prise"/].map((text) =>
      expect.stringMatching(text),
    ),
  );
});

it('names a missing server, with the remedy', async () => {
  const { code, stderr } = await runCli(repository.root, ['run', 'price'], {
    BELAY_TEMPORAL_PATH: '/nowhere/temporal',
  });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no Temporal CLI at \/nowhere\/temporal\. Install/)]);
});

it('withholds an effect with exit code 3', async () => {
  const { code, json } = await belay('run', 'order');
  expect([code, json.outcome, shop.orders]).toEqual([3, 'withheld', []]);
});

it('on Ctrl-C records what may have happened, and leaves no process behind', async () => {
  const args = ['run', 'order', '--approve', '--key', 'k1', '--json'];
  shop.state.onOrder = () => new Promise(() => {});
  const running = startCli(repository.root, args);
  await eventually('the order', () => shop.orders.length > 0);
  const children = descendantsOf(running.process.pid);
  const { code, json } = await running.stop('SIGINT');

  expect([code, json.outcome]).toEqual([4, 'uncertain']);
  expect(children.some(({ command }) => command.includes('start-dev'))).toBe(true);
  await eventually('its processes to end', () => survivors(children).length === 0, 20_000);
  expect((await runCli(repository.root, args)).code).toBe(4);
  expect(shop.orders).toHaveLength(1);
});

it("does only its own command's work, and a heal makes one branch and touches nothing else", async () => {
  shop.state.searchButton = 'Search now';
  const failed = await Promise.all(['price', 'later'].map((name) => belay('run', name)));
  expect(failed.map(({ code, json }) => [code, json.outcome])).toEqual(Array(2).fill([1, 'failed']));
  expect(proposals()).toEqual([]);

  const { code, json } = await belay('heal', 'price');
  expect([code, json]).toMatchObject([0, { outcome: 'proposed', cause: 'drift' }]);
  expect(proposals()).toEqual([json.branch]);
  expect(repository.git('status', '--short', '--branch')).toBe('## main');
  expect(await healths()).toMatchObject({ price: 'proposed', later: 'failing', often: 'unknown' });
});

it('under belay up, fires Schedules, takes up the heal that waited, and serves other commands', async () => {
  const running = startCli(repository.root, ['up', '--port', '0']);
  up = running;
  await eventually('the heal that waited', () => proposals().length === 2);
  expect(running.printed()).toMatch(/Dashboard\s+http:/);
  expect(await healths()).toMatchObject({ later: 'proposed', often: 'healthy' });

  const { json } = await belay('run', 'price', '--ref', 'belay/heal/price', '--input', 'item=axe');
  expect(json).toMatchObject({ outcome: 'passed', output: { price: '$9.50' }, modelCalls: 0 });
  expect(running.printed()).toContain(`"run":"${json.id}"`);
  expect((await belay('up', '--port', '0')).json.error).toContain('already running');

  const children = descendantsOf(running.process.pid);
  await running.stop('SIGKILL');
  await eventually('its server and browser to end', () => survivors(children).length === 0, 30_000);
});
