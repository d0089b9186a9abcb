import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Notice } from '../../engine/alerts/notice.js';
import type { Belay } from '../../interfaces/client/types.js';
import { anchorsOf } from '../harness/anchored.js';
import { type Deployment, deploy, skillRepository } from '../harness/deployment.js';
import { eventually } from '../harness/eventually.js';
import { keepHistory } from '../harness/histories.js';
import type { ScratchRepository } from '../harness/repository.js';
import { apiSkill, openShop, pointsSkill, type Shop, shopLogin } from '../harness/shop.js';
import { startTemporal } from '../harness/temporal.js';

const PASSWORD = 'correct horse';
const PRICES = ['price-a', 'price-b', 'price-c'];
const POINTS = ['points-a', 'points-b'];

let temporal: Awaited<ReturnType<typeof startTemporal>>;
let shop: Shop;
let repository: ScratchRepository;
let deployment: Deployment;
let belay: Belay;
const notices: Notice[] = [];

beforeAll(async () => {
  [temporal, shop] = await Promise.all([startTemporal(), openShop()]);
  shop.state.password = PASSWORD;
  shop.routes['/hook'] = ({ body }) => String(notices.push(JSON.parse(body)));
  const env = { ...temporal.env, BELAY_SECRET_PASSWORD: PASSWORD };
  const skills = [
    ...PRICES.map((name) => apiSkill(shop, name, { site: 'catalogue' })),
    ...POINTS.map((name) => pointsSkill(shop, name)),
  ];
  const sites = { catalogue: {}, shop: shopLogin(shop) };
  repository = skillRepository(skills, {
    sites,
    alerts: { webhook: `${shop.origin}/hook` },
    durations: { probeMax: '3s' },
  });
  repository.commit({ 'sites/shop/anchors.json': await anchorsOf(pointsSkill(shop), env, { inLogin: true }) });
  deployment = await deploy(repository, env);
  belay = deployment.belay;
});

afterAll(async () => {
  await deployment?.close();
  await Promise.all([temporal?.stop(), shop?.close()]);
});

function become(names: string[], ...healths: string[]): Promise<unknown> {
  return eventually(`${names} to be ${healths}`, async () => {
    const now = (await belay.status()).skills.filter(({ name }) => names.includes(name)).map(({ health }) => health);
    return String([...new Set(now)].sort()) === String(healths);
  });
}

const runAll = async (names: string[]) => Promise.all(names.map((name) => belay.run(name)));
const proposals = (): string => repository.git('branch', '--list', 'belay/*');
const told = (): string[] => notices.splice(0).map(({ event, title }) => `${event}: ${title}`);

it('makes an outage one incident, one alert and no proposal, and resumes every skill when it ends', async () => {
  shop.state.down = true;
  await runAll(PRICES);
  await become(PRICES, 'waiting');
  await eventually('the alert', () => notices.length > 0);
  const { incidents } = await belay.status();
  expect(incidents.map(({ key, skills }) => [key, skills.sort()])).toEqual([['outage/catalogue', PRICES]]);

  shop.state.down = false;
  await become(PRICES, 'healthy');
  expect(told()).toEqual(['alert: catalogue is down', 'recovery: catalogue is down']);
  expect(proposals()).toBe('');
  expect((await belay.project.store.heals.list()).map(({ cause }) => cause)).toEqual(['outage', 'outage', 'outage']);
  await keepHistory(await belay.temporal(), belay.project.names.site('catalogue'), 'site-outage');
  await keepHistory(await belay.temporal(), belay.project.names.heal('price-a'), 'heal-waiting');
});

it('tries a rejected password once, and holds the account until a person resumes it', async () => {
  shop.state.password = 'changed by its owner';
  const since = shop.visits.length;
  await runAll(POINTS);
  await become(POINTS, 'waiting');
  await eventually('the alert', () => notices.length > 0);
  expect(shop.visits.slice(since).filter(({ method, path }) => method === 'POST' && path === '/login')).toHaveLength(1);
  expect(notices).toMatchObject([{ next: expect.stringContaining('belay resume shop/default') }]);

  shop.state.password = PASSWORD;
  await belay.resume('shop/default');
  await become(POINTS, 'healthy');
  expect(told().map((line) => line.split(':')[0])).toEqual(['alert', 'recovery']);
});

it('mends a redesigned shared login once, for every skill that uses it', async () => {
  Object.assign(shop.state, { loginButton: 'Log in now', epoch: 2 });
  await runAll(POINTS);
  await become(POINTS, 'proposed', 'waiting');
  expect(proposals()).toBe('belay/login/shop');
  shop.state.epoch++;
  const links = (await runAll(POINTS)).map(({ pullRequest }) => pullRequest);
  expect(links).toEqual([expect.stringContaining('login'), links[0]]);

  repository.git('merge', '--no-edit', 'belay/login/shop');
  await become(POINTS, 'healthy');
  expect(told()).toEqual(['alert: The login of shop has changed', 'recovery: The login of shop has changed']);
  await keepHistory(await belay.temporal(), belay.project.names.site('shop'), 'site-login');
});
