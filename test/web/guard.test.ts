import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_BODY_BYTES } from '../../interfaces/web/body.js';
import { isOwnHost } from '../../interfaces/web/guard.js';
import { type Dashboard, serveDashboard } from '../../interfaces/web/server.js';
import { type Fleet, nameOf, openFleet } from './fleet.js';

const TOKEN = 'a-token-for-these-tests';
const PAUSE = `/api/skills/${nameOf(0)}/pause`;
const JSON_TYPE = { 'content-type': 'application/json' };

let fleet: Fleet;
let open: Dashboard;
let locked: Dashboard;

beforeAll(async () => {
  fleet = await openFleet(1);
  open = await serveDashboard(fleet.belay, { port: 0 });
  locked = await serveDashboard(fleet.belay, { port: 0, token: TOKEN });
});
afterAll(() => Promise.all([open.close(), locked.close()]).finally(fleet.close));

/** Node's own client, because fetch will not send a Host header of the caller's. */
function send(
  url: string,
  headers: Record<string, string> = {},
  body?: string,
): Promise<{ status?: number; text: string }> {
  return new Promise((resolve, reject) => {
    request(url, { method: body === undefined ? 'GET' : 'POST', headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, text: await text(response) }),
    )
      .on('error', reject)
      .end(body);
  });
}
const isPaused = async (): Promise<boolean | undefined> => (await fleet.belay.status()).skills[0]?.paused;

test('it listens on loopback, and elsewhere only with a long token', async () => {
  expect(open.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  await expect(serveDashboard(fleet.belay, { port: 0, host: '0.0.0.0' })).rejects.toThrow('BELAY_DASHBOARD_TOKEN');
  await expect(serveDashboard(fleet.belay, { port: 0, token: 'short' })).rejects.toThrow('too short');
});

test('a port that is taken is named, with the remedy', async () => {
  await expect(serveDashboard(fleet.belay, { port: Number(new URL(open.url).port) })).rejects.toThrow('--port');
});

test.each([
  ['another host name', { ...JSON_TYPE, host: 'rebound.example' }, 403],
  ['another site', { ...JSON_TYPE, origin: 'https://other.example' }, 403],
  ['another port of this machine', { ...JSON_TYPE, origin: 'http://127.0.0.1:1' }, 403],
  ['a sandboxed frame', { ...JSON_TYPE, origin: 'null' }, 403],
  ['a browser that says it is cross-site', { ...JSON_TYPE, 'sec-fetch-site': 'cross-site' }, 403],
  ['a plain form', { 'content-type': 'text/plain' }, 415],
])('a write from %s is refused, and changes nothing', async (_, headers, status) => {
  expect((await send(open.url + PAUSE, headers, '{}')).status).toBe(status);
  expect(await isPaused()).toBe(false);
});

test('another site may link to a page, but not embed one or read the API', async () => {
  const from = (dest: string) => ({ 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': dest });
  expect((await send(open.url, from('document'))).status).toBe(200);
  expect((await send(open.url, from('iframe'))).status).toBe(403);
  expect((await send(`${open.url}/api/status`, from('script'))).status).toBe(403);
});

test('with a token, nothing of the project is served without it', async () => {
  for (const path of ['/', '/api/status', '/api/openapi.json', '/api/artifact?ref=a', '/metrics']) {
    const reply = await send(locked.url + path, { authorization: `Bearer ${TOKEN}x` });
    expect(reply.status).toBe(401);
    expect(reply.text).not.toContain(nameOf(0));
  }
  expect((await send(`${locked.url}/api/status`, { authorization: `Bearer ${TOKEN}` })).text).toContain(nameOf(0));
});

test.each([
  ['too large', JSON.stringify({ reason: 'x'.repeat(MAX_BODY_BYTES) }), 413, '256 KB'],
  ['not JSON', '{reason', 400, 'not JSON'],
  ['misspelt', '{"raeson":"x"}', 400, 'reason'],
])('a body that is %s is refused with the reason', async (_, body, status, reason) => {
  expect(await send(open.url + PAUSE, JSON_TYPE, body)).toEqual({ status, text: expect.stringContaining(reason) });
  expect(await isPaused()).toBe(false);
});

test('a body that is sent in chunks is read, and held to the same limit', async () => {
  const headers = { ...JSON_TYPE, 'transfer-encoding': 'chunked' };
  expect((await send(open.url + PAUSE.replace('pause', 'resume'), headers, '{}')).status).toBe(200);
  expect((await send(open.url + PAUSE, headers, ' '.repeat(MAX_BODY_BYTES + 1))).status).toBe(413);
  const early = await send(`${locked.url}/sign-in`, headers, ' '.repeat(MAX_BODY_BYTES + 1));
  expect(early).toEqual({ status: 413, text: expect.not.stringContaining('acme') });
});

test('an artifact reference cannot name any other file', async () => {
  expect((await send(`${open.url}/api/artifact?ref=../../belay.yaml`)).status).toBe(404);
});

test('no name that merely resembles loopback is its own', () => {
  const disguise = fc.constantFrom(
    '#',
    'localhost.#',
    '127.0.0.1.#',
    'localhost@#',
    'localhost:80@#',
    '[::1].#',
    '#:80',
  );
  fc.assert(
    fc.property(fc.domain(), disguise, fc.constantFrom('127.0.0.1', '0.0.0.0'), (domain, shape, host) => {
      expect(isOwnHost(shape.replace('#', domain), { host, names: [] })).toBe(false);
      expect(isOwnHost(`${domain}:8443`, { host, names: [domain] })).toBe(true);
    }),
    { seed: 1 },
  );
});
