// Workers here are real processes, so that they can be stalled and killed.
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { type Belay, connect } from '../../interfaces/client/belay.js';
import { type RunningCli, startCli } from '../harness/cli.js';
import { skillRepository } from '../harness/deployment.js';
import { eventually } from '../harness/eventually.js';
import { keepHistory } from '../harness/histories.js';
import { browsersOf } from '../harness/processes.js';
import type { ScratchRepository } from '../harness/repository.js';
import { openShop, orderSkill, priceSkill, type Shop } from '../harness/shop.js';
import { startTemporal } from '../harness/temporal.js';

let temporal: Awaited<ReturnType<typeof startTemporal>>;
let shop: Shop;
let repository: ScratchRepository;
let belay: Belay;
/** The only one that polls, so it is the one that has the run. */
let worker: RunningCli;
let monitor: string;

async function startWorker(): Promise<void> {
  const started = startCli(repository.root, ['worker', '--port', '0'], temporal.env);
  worker = started;
  monitor = await eventually('the worker', () => /(http:\S+)\/healthz/.exec(started.printed())?.[1]);
}

beforeAll(async () => {
  [temporal, shop] = await Promise.all([startTemporal(), openShop()]);
  shop.routes['/pulse'] = 'ok';
  const skills = [priceSkill(shop), orderSkill(shop), orderSkill(shop, 'order-checked', { readBack: true })];
  repository = skillRepository(skills, {
    durations: { heartbeat: '8s' },
    alerts: { heartbeat: `${shop.origin}/pulse` },
  });
  belay = await connect({ root: repository.root, env: temporal.env });
  await startWorker();
});

afterEach(() => {
  Object.assign(shop.state, { onOrder: undefined, onSearchPage: undefined });
});

afterAll(async () => {
  await worker?.stop('SIGKILL');
  await belay?.close();
  await Promise.all([temporal?.stop(), shop?.close()]);
  repository?.remove();
});

const never = (): Promise<never> => new Promise(() => {});
const order = (skill: string, reference: string) => belay.start(skill, { inputs: { reference }, approve: true });
const ordersOf = (reference: string): number => shop.orders.filter((one) => one === reference).length;

it('survives a browser that is killed in the middle of a run', async () => {
  shop.state.onSearchPage = () => {
    shop.state.onSearchPage = undefined;
    for (const { pid } of browsersOf(worker.process.pid)) process.kill(pid, 'SIGKILL');
    return never();
  };
  expect(await belay.run('price')).toMatchObject({ outcome: 'passed', output: { price: '$12.50' } });
  expect(shop.state.onSearchPage).toBeUndefined();
  expect(await belay.project.store.heals.list()).toEqual([]);
});

it('logs in JSON, and serves its health, its metrics and a heartbeat', async () => {
  const logged = worker
    .printed()
    .match(/^\{.*\}$/gm)
    ?.map((line) => JSON.parse(line));
  expect(logged).toContainEqual(expect.objectContaining({ level: 'info', msg: 'A run ended.', outcome: 'passed' }));
  expect(await (await fetch(`${monitor}/healthz`)).json()).toMatchObject({ ok: true });
  const metrics = await (await fetch(`${monitor}/metrics`)).text();
  expect(metrics).toContain('belay_skill_healthy{skill="price"} 1');
  expect(metrics).toContain('belay_runs_stored{kind="run",outcome="passed"} 1');
  await eventually('the heartbeat', () => shop.visits.some(({ path }) => path === '/pulse'));
});

it("stalled after an order's POST, places one order, says uncertain, and closes the old browser", async () => {
  let isHeld = false;
  const placeOrder = shop.routes['POST /orders'];
  shop.routes['POST /orders'] = (_, response) => {
    shop.orders.push('stalled');
    isHeld = true;
    response.on('close', () => {
      isHeld = false;
    });
    worker.process.kill('SIGSTOP');
    return undefined;
  };
  const handle = await order('order', 'stalled');
  await eventually('the activity to time out', async () => {
    const { raw } = await (await belay.temporal()).workflow.getHandle(handle.workflowId).describe();
    return isHeld && raw.pendingActivities?.some(({ lastFailure }) => lastFailure?.timeoutFailureInfo);
  });
  worker.process.kill('SIGCONT');

  expect(await handle.result()).toMatchObject({ outcome: 'uncertain', effects: ['place-order'] });
  await eventually('the old browser to hang up', () => !isHeld, 20_000);
  expect(ordersOf('stalled')).toBe(1);
  expect((await belay.project.store.runs.get(handle.id))?.outcome).toBe('uncertain');
  await keepHistory(await belay.temporal(), handle.workflowId, 'run-uncertain');
  Object.assign(shop.routes, { 'POST /orders': placeOrder });
});

it('killed after an order, leaves it to the next worker, whose read-back settles it', async () => {
  shop.state.onOrder = () => worker.stop('SIGKILL');
  const handle = await order('order-checked', 'killed');
  await worker.ended;
  await startWorker();

  expect(await handle.result()).toMatchObject({ outcome: 'passed', warnings: [expect.stringContaining('read-back')] });
  expect(ordersOf('killed')).toBe(1);
});

it('finishes its run on SIGTERM before it exits', async () => {
  shop.state.onOrder = () => {
    worker.process.kill('SIGTERM');
    return eventually('the worker to begin stopping', () => worker.printed().includes('Stopping.'));
  };
  const handle = await order('order', 'drained');
  expect((await worker.ended).code).toBe(0);
  expect(await belay.project.store.runs.get(handle.id)).toMatchObject({ outcome: 'passed', warnings: [] });
  expect(ordersOf('drained')).toBe(1);
});
