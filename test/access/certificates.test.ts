import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { readEvidence } from '../../engine/replay/failure-cause.js';
import { leaseFor } from '../../engine/replay/lease.js';
import { replay } from '../../engine/replay/replay.js';
import { asking, click, numbered, read, setScene } from '../browser/scene.js';
import { makeCertificates, PASSPHRASE, serveTls } from './guarded-site.js';

const { browserEnv, skill, run } = await setScene({ BELAY_SECRET_KEY: PASSPHRASE });
makeCertificates(browserEnv.root);

const stock = ({ url }, response) => response.end(url === '/api' ? '{"stock":40}' : '<b>40</b>');
const serve = (name = 'server', handle = stock, options = {}) => serveTls(browserEnv.root, name, handle, options);
const MUTUAL = { requestCert: true, rejectUnauthorized: true };
const ca = 'ca.pem';
const pem = { certPath: 'client.pem', keyPath: 'client.key', passphrase: '{{secrets.KEY}}' };

function at({ origin: url }, terms = {}, steps = [read('b')]) {
  const fast = { kind: 'api', method: 'GET', url: `${url}/api`, output: { result: { path: 'stock' } } };
  const checks = [{ check: 'http', url: '/api', field: 'stock', equals: 40 }];
  return skill(
    [],
    { url, origins: [url], checks, ...terms },
    { fast, steps: numbered([{ action: 'navigate', url }, ...steps]) },
  );
}
const bothWays = async (tried) => [await run(tried, { route: 'ui' }), await run(tried, { route: 'fast' })];
const endings = async (tried) => (await bothWays(tried)).map(({ failure, outcome }) => failure?.message ?? outcome);
const twice = (text: string) => [expect.stringContaining(text), expect.stringContaining(text)];

describe('a private authority', () => {
  it('is trusted by pages, checks and API routes, and only by the skill that names it', async () => {
    const site = await serve();
    expect(await endings(at(site, { ca }))).toEqual(['passed', 'passed']);
    expect(await endings(at(site))).toEqual(twice('name its PEM file as ca'));
  });

  it('delivers the whole of a long page from a site that then closes the connection', async () => {
    const site = await serve('server', (_, response) =>
      response.setHeader('connection', 'close').end(`<!--${' '.repeat(5_000_000)}--><b>40</b>`),
    );
    expect((await run(at(site, { ca, checks: [] }), { route: 'ui' })).output).toEqual({ result: '40' });
  });

  it('may be named in NODE_EXTRA_CA_CERTS', async () => {
    const env = { NODE_EXTRA_CA_CERTS: join(browserEnv.root, ca) };
    const options = { inputs: {}, effects: { mode: 'stop' }, route: 'ui' };
    expect((await replay({ ...browserEnv, env }, at(await serve()), options)).outcome).toBe('passed');
  });

  it.each([
    ['stranger', 'an authority that is not trusted'],
    ['elsewhere', 'is for another host'],
  ])('does not excuse the certificate of %s', async (name, message) => {
    const site = await serve(name);
    expect(await endings(at(site, { ca }))).toEqual(twice(message));
    expect(await endings(at(site, { ca, clientCertificates: [pem] }))).toEqual(twice(message));
    expect(site.seen).toEqual([]);
  });
});

describe('a client certificate', () => {
  it.each([pem, { pfxPath: 'client.pfx', passphrase: pem.passphrase }])('lets the skill in: %j', async (entry) => {
    const site = await serve('server', stock, MUTUAL);
    expect(await endings(at(site, { ca, clientCertificates: [entry] }))).toEqual(['passed', 'passed']);
  });

  it('is shown only to its own origins, and is asked for by name elsewhere', async () => {
    const site = await serve('server', stock, MUTUAL);
    const reports = await bothWays(
      at(site, { ca, clientCertificates: [{ ...pem, origins: ['https://127.0.0.1:1'] }] }),
    );
    expect(reports.map(({ failure }) => failure?.message)).toEqual(twice('Set clientCertificates'));
    expect(readEvidence(reports[0]).cause).toBe('auth');
  });
});

describe('the guards, behind a private authority', () => {
  it('keep a page from other origins, and let nothing out once it is isolated', async () => {
    const [site, other] = [await serve(), await serve()];
    const lease = await leaseFor(browserEnv, at(site, { ca }));
    const send = (url: string) =>
      lease.page.evaluate(
        (to) => fetch(to, { method: 'POST', mode: 'no-cors', signal: AbortSignal.timeout(500) }).then(String, String),
        url,
      );
    await lease.page.goto(site.origin);
    await send(other.origin);
    lease.isolate?.();
    await Promise.all([send('/open'), send('/second'), send('/third')]);
    await lease.cut();
    expect([site.seen, other.seen]).toEqual([['GET /'], []]);
  });

  it.each(['destroy', 'end'])('place an order once when its connection is lost by %s', async (ending) => {
    const page = `<script src="/a"></script><script src="/b"></script><script src="/c"></script>
      <form method="post" action="/orders"><button>Place order</button></form>`;
    const site = await serve('server', async ({ method, url, socket }, response) => {
      await sleep(100);
      if (method === 'POST') socket[ending]();
      else response.end(url === '/' ? page : `/*${' '.repeat(200)}*/`);
    });
    const placing = click('Place order', { effect: 'order', expect: { text: 'Thank you' } });
    const ordering = at(site, { ca, effects: { order: { risk: 'order' } } }, [placing]);
    expect((await run(ordering, { route: 'ui', effects: asking() })).outcome).toBe('uncertain');
    expect(site.seen.filter((line) => line.startsWith('POST'))).toEqual(['POST /orders']);
  });
});
