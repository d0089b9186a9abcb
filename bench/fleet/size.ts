// A hundred skills, then a thousand: synced, synced again, sampled, and listed.
import { runCli } from '../../test/harness/cli.js';
import { filesOf } from '../../test/harness/deployment.js';
import { apiSkill, openShop, priceSkill } from '../../test/harness/shop.js';
import { type Bench, DAILY, fireSchedules, named, type Rig, residentMb, rig, timed, waitFor } from './rig.js';

const ONE_IN_BROWSER = 20;
const STATUS_LIMIT_S = 2;
/** Work that is exactly linear measures a little either side of it. */
const NOISE = 1.1;

async function measure(bench: Bench, count: number): Promise<{ seconds: number; megabytes: number; rig: Rig }> {
  const shop = await openShop();
  bench.later(shop.close);
  const made = await rig(bench, [], { durations: { sync: '1h', jitter: '5m' } });
  const { belay, repository, worker } = made;
  const names = named('skill', count);
  const contract = { schedule: DAILY };
  await belay.sync();
  repository.commit(
    filesOf(
      ...names.map((name, at) =>
        at % ONE_IN_BROWSER ? apiSkill(shop, name, contract) : priceSkill(shop, name, { contract }),
      ),
    ),
  );

  const [syncing, { created }] = await timed(belay.sync);
  bench.check(created.length === count, `${created.length} of ${count} skills scheduled in ${syncing.toFixed(1)} s`);
  const [again, second] = await timed(belay.sync);
  const changes = second.created.length + second.updated.length + second.removed.length;
  bench.check(
    changes === 0 && second.unchanged === count,
    `a second sync made ${changes} changes, in ${again.toFixed(1)} s`,
  );

  let megabytes = 0;
  const [sampling] = await timed(async () => {
    const firing = fireSchedules(belay, names);
    await waitFor('every sample', async () => {
      megabytes = Math.max(megabytes, residentMb(worker));
      return (await belay.project.store.runs.counts()).reduce((sum, row) => sum + row.count, 0) >= count;
    });
    await firing;
  });
  const healthy = (await belay.status()).skills.filter(({ health }) => health === 'healthy').length;
  const cost = `in ${sampling.toFixed(1)} s, with the worker at up to ${megabytes.toFixed(0)} MB`;
  bench.check(healthy === count, `${healthy} of ${count} sampled through their Schedules and healthy ${cost}`);
  return { seconds: syncing + sampling, megabytes, rig: made };
}

async function timeStatus(bench: Bench, { belay, repository, env }: Rig, total: number): Promise<void> {
  const { runs } = belay.project.store;
  const real = await runs.list({ limit: total });
  for (const run of real) {
    const copies = named(run.id, Math.ceil(total / real.length) - 1);
    await runs.put(copies.map((id, age) => ({ ...run, id, startedAt: run.startedAt - (age + 1) * 3_600_000 })));
  }
  const stored = (await runs.counts()).reduce((sum, { count }) => sum + count, 0);
  const times: number[] = [];
  for (let round = 0; round < 3; round++) {
    const [seconds, { json }] = await timed(() => runCli(repository.root, ['status', '--json'], env));
    times.push(json.skills.length === real.length ? seconds : Infinity);
  }
  const slowest = Math.max(...times);
  bench.check(
    slowest < STATUS_LIMIT_S,
    `belay status with ${stored} stored runs: ${slowest.toFixed(2)} s, the slowest of 3`,
  );
}

export async function size(bench: Bench): Promise<void> {
  const [few, many] = [bench.scaled(100), bench.scaled(1000)];
  const small = await measure(bench, few);
  await bench.tidy();
  const large = await measure(bench, many);
  await timeStatus(bench, large.rig, bench.scaled(100_000));

  const growth = many / few;
  const [time, space] = [large.seconds / small.seconds, large.megabytes / small.megabytes];
  bench.check(
    time <= growth * NOISE,
    `${growth} times the skills took ${time.toFixed(1)} times as long (limit ${(growth * NOISE).toFixed(1)})`,
  );
  bench.check(space <= growth, `and ${space.toFixed(1)} times the worker's memory`);
}
