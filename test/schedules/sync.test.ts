import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Belay } from '../../interfaces/client/types.js';
import { type Deployment, deploy, filesOf, skillRepository } from '../harness/deployment.js';
import { eventually } from '../harness/eventually.js';
import { keepHistory } from '../harness/histories.js';
import type { ScratchRepository } from '../harness/repository.js';
import { apiSkill, openShop, priceSkill, type Shop } from '../harness/shop.js';
import { startTemporal } from '../harness/temporal.js';

let temporal: Awaited<ReturnType<typeof startTemporal>>;
let shop: Shop;
let repository: ScratchRepository;
let deployment: Deployment;
let belay: Belay;

beforeAll(async () => {
  // The server asks every workflow to continue as new after a few rounds, so these tests also run across that.
  [temporal, shop] = await Promise.all([
    startTemporal({ config: ['limit.historyCount.suggestContinueAsNew=60'] }),
    openShop(),
  ]);
  repository = skillRepository([], { durations: { sync: '1h', refresh: '1ms' } });
  deployment = await deploy(repository, temporal.env);
  belay = deployment.belay;
});

afterAll(async () => {
  await deployment?.close();
  await Promise.all([temporal?.stop(), shop?.close()]);
});

const scheduled = (name: string, cron: string, more = {}) =>
  filesOf(apiSkill(shop, name, { schedule: { cron }, ...more }));
const scheduleOf = async (name: string) =>
  (await belay.temporal()).schedule.getHandle(belay.project.names.sample(name));
const statusOf = async (skill: string) => (await belay.status()).skills.find(({ name }) => name === skill);

async function hoursBetweenSamples(name: string): Promise<number[]> {
  const times = (await (await scheduleOf(name)).describe()).info.nextActionTimes.map(Number);
  return [...new Set(times.slice(1).map((time, index) => Math.round((time - (times[index] ?? 0)) / 3_600_000)))];
}

it("fires a skill's samples on its schedule, with dates resolved in its site's time, until it is removed", async () => {
  const dated = { inputs: { item: { type: 'date' } }, samples: [{ name: 'soon', inputs: { item: 'today+3d' } }] };
  repository.commit(scheduled('often', '*/2 * * * * *', dated));
  await belay.sync();

  const run = await eventually('a sample', async () => (await belay.project.store.runs.list({ skill: 'often' }))[0]);
  const day = new Date(run.startedAt + 3 * 86_400_000).toISOString().slice(0, 10);
  expect(run).toMatchObject({ kind: 'sample', sample: 'soon', outcome: 'passed', inputs: { item: day } });
  expect((await statusOf('often'))?.health).toBe('healthy');
  const { policies, spec } = await (await scheduleOf('often')).describe();
  expect([policies.overlap, policies.catchupWindow, spec.jitter]).toEqual(['SKIP', 60_000, 1000]);
  await keepHistory(await belay.temporal(), run.workflowId ?? '', 'sample-passed');

  await belay.pause('often', 'The shop is moving.');
  const skipped = await eventually('a skipped sample', async () => {
    const last = (await (await scheduleOf('often')).describe()).info.recentActions.at(-1);
    const result = await (await belay.temporal()).workflow.result(last?.action.workflow.workflowId ?? '');
    return result.outcome === 'skipped' && result;
  });
  expect(skipped.reason).toBe('The shop is moving.');
  expect((await statusOf('often'))?.health).toBe('paused');

  repository.commit({ 'skills/often': null });
  expect((await belay.sync()).removed).toEqual(['often']);
  await expect((await scheduleOf('often')).describe()).rejects.toThrow(/not found|completed/i);
});

it("changes hourly to daily with one cadence, keeps an operator's pause, and then changes nothing", async () => {
  repository.commit(scheduled('report', '7 * * * *'));
  expect((await belay.sync()).created).toEqual(['report']);
  expect(await hoursBetweenSamples('report')).toEqual([1]);
  await (await scheduleOf('report')).pause('By hand');

  repository.commit(scheduled('report', '7 3 * * *'));
  expect((await belay.sync()).updated).toEqual(['report']);
  await eventually('the new cadence', async () => String(await hoursBetweenSamples('report')) === '24');
  const before = await (await scheduleOf('report')).describe();
  expect(before.state).toMatchObject({ paused: true, note: 'By hand' });

  expect(await belay.sync()).toMatchObject({ created: [], updated: [], removed: [], unchanged: 1 });
  expect((await (await scheduleOf('report')).describe()).info.lastUpdatedAt).toEqual(before.info.lastUpdatedAt);
});

it("leaves a broken skill's Schedule alone, and still schedules the others", async () => {
  repository.commit({
    'skills/report/contract.yaml': 'version: 1\ngaol: [',
    ...scheduled('fresh', '0 4 * * *'),
    ...scheduled('last-day', '0 4 L * *'),
  });
  expect(await belay.sync()).toMatchObject({ created: ['fresh'], removed: [], broken: ['last-day', 'report'] });
  expect(await hoursBetweenSamples('report')).toEqual([24]);
  expect(await statusOf('report')).toMatchObject({
    health: 'invalid',
    reason: expect.stringContaining('contract.yaml:2'),
  });
});

it('removes nothing while belay.yaml is unreadable', async () => {
  repository.commit({ 'belay.yaml': 'version: 1\nprojcet: x' });
  await expect(belay.sync()).rejects.toThrow(/belay\.yaml:2/);
  expect(await hoursBetweenSamples('fresh')).toEqual([24]);
  repository.git('revert', '--no-edit', 'HEAD');
});

it('re-dates every long unverified skill that passes, in one proposal', async () => {
  const old = ['old-one', 'old-two'].map((name) => priceSkill(shop, name, { playbook: { verifiedAt: '2020-01-01' } }));
  repository.commit(filesOf(...old));
  for (const name of ['old-one', 'old-two', 'fresh']) expect((await belay.sample(name)).outcome).toBe('passed');
  await belay.sync();

  const branch = await eventually('the refresh', () => repository.git('branch', '--list', 'belay/*'));
  const changed = repository.git('diff', '--name-only', 'main', branch).split('\n');
  expect(changed.filter((path) => path.endsWith('.yaml'))).toEqual(
    old.map(({ name }) => `skills/${name}/playbook.yaml`),
  );
  expect(repository.git('diff', '--numstat', 'main', branch, '--', 'skills/old-one/playbook.yaml')).toMatch(/^1\t1\t/);
});

it('has continued as new on the way', async () => {
  const client = await belay.temporal();
  const previous = await eventually('a new run of the workflow', async () => {
    const { events } = await client.workflow.getHandle(belay.project.names.sync).fetchHistory();
    return events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
  });
  expect((await client.workflow.getHandle(belay.project.names.sync, previous).describe()).status.name).toBe(
    'CONTINUED_AS_NEW',
  );
  await keepHistory(client, belay.project.names.sync, 'sync', previous);
});
