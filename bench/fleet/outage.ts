// One site goes down under two hundred skills, and comes back.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Notice } from '../../engine/alerts/notice.js';
import { apiSkill, openShop } from '../../test/harness/shop.js';
import { serveMessages } from '../../test/sites/messages.js';
import { serve } from '../../test/sites/serve.js';
import { type Bench, DAILY, fireSchedules, named, rig, timed, waitFor } from './rig.js';

const PROBE_S = 3;
const STAGGER_MS = 250;
const WATCH_S = 15;

export async function outage(bench: Bench): Promise<void> {
  const notices: Notice[] = [];
  const [shop, hook, model] = await Promise.all([
    openShop(),
    serve({ '*': ({ body }) => String(notices.push(JSON.parse(body))) }),
    serveMessages(() => ({ text: 'An outage needs no model.' })),
  ]);
  for (const server of [shop, hook, model]) bench.later(server.close);
  const names = named('skill', Math.max(bench.scaled(200), 2));
  const skills = names.map((name) => apiSkill(shop, name, { schedule: DAILY }));
  const durations = { probe: '1s', probeMax: `${PROBE_S}s`, stagger: `${STAGGER_MS}ms`, sync: '20s', jitter: '5m' };
  const { belay, repository } = await rig(bench, skills, { durations, alerts: { webhook: hook.origin } }, model.env);
  const { store } = belay.project;
  const all = (status: string) => async () =>
    (await store.heals.latest()).filter((heal) => heal.status === status).length === names.length;
  await belay.sync();

  shop.state.down = true;
  const [failing] = await timed(async () => {
    await fireSchedules(belay, names);
    await waitFor('every skill to wait', all('waiting'));
  });
  bench.note(`${names.length} skills failed and were waiting within ${failing.toFixed(0)} s`);

  // Each visit of a skill begins with one call to the API.
  const visits = (): number => shop.visits.filter(({ path }) => path === '/api/price').length;
  const before = visits();
  const [watched] = await timed(() => Promise.all([fireSchedules(belay, names), sleep(WATCH_S * 1000)]));
  const probes = visits() - before;
  const limit = Math.ceil(watched / PROBE_S) + 2;
  bench.check(
    probes > 0 && probes <= limit,
    `every Schedule fired again, and in ${watched.toFixed(0)} s the site had ${probes} visits: one probe`,
  );

  const { workflow } = await belay.temporal();
  await waitFor(
    'the samples to end',
    async () => (await workflow.count("WorkflowType='sample' AND ExecutionStatus='Running'")).count === 0,
  );
  shop.state.down = false;
  await waitFor('every skill to recover', all('healthy'));
  const ends = (await store.heals.latest()).map(({ endedAt = 0 }) => endedAt);
  const spread = Math.max(...ends) - Math.min(...ends);
  bench.check(
    spread >= 0.8 * STAGGER_MS * (names.length - 1),
    `they resumed over ${(spread / 1000).toFixed(1)} s, set ${STAGGER_MS} ms apart`,
  );

  const incidents = await store.incidents.list();
  const [only] = incidents;
  const whole = incidents.length === 1 && only?.skills.length === names.length && only.status === 'resolved';
  bench.check(whole, `${incidents.length} incident, holding ${only?.skills.length} skills, now ${only?.status}`);
  const events = notices.map(({ event }) => event).join(', ');
  bench.check(events === 'alert, recovery', `notices: ${events}`);
  const proposals = repository.git('branch', '--list', 'belay/*').match(/\S+/g)?.length ?? 0;
  const spent = await store.spend.total();
  bench.check(
    proposals + spent + model.requests.length === 0,
    `${proposals} proposals, ${model.requests.length} model calls, $${spent} spent`,
  );
}
