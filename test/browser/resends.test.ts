// An order over real TLS, whose connection the site drops after taking it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { BrowserPool } from '../../engine/browser/pool.js';
import { replay } from '../../engine/replay/replay.js';
import { asking, click, executablePath, numbered, setScene } from './scene.js';

const { browserEnv, skill } = await setScene();
const making = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=shop -keyout key -out cert';
execFileSync('openssl', making.split(' '), { cwd: browserEnv.root, stdio: 'pipe' });
const tls = { key: readFileSync(join(browserEnv.root, 'key')), cert: readFileSync(join(browserEnv.root, 'cert')) };
const trusting = join(browserEnv.root, 'browser');
writeFileSync(trusting, `#!/bin/sh\nexec "${await executablePath()}" --ignore-certificate-errors "$@"\n`, {
  mode: 0o755,
});
const pool = new BrowserPool({ executablePath: trusting });
afterAll(() => pool.close());

const ASSETS = '<script src="/a"></script><script src="/b"></script><script src="/c"></script>';
const FORM = `${ASSETS}<form method="post" action="/orders"><button>Place order</button></form>`;
const scripted = (during = '') => `${ASSETS}<button onclick="order()">Place order</button><script>
  function order() {
    fetch('/orders', { method: 'POST' }).then(() => document.body.append('Thank you'));
    ${during}
  }</script>`;

interface Shop {
  http2?: boolean;
  page: string;
  /** Called once the order is taken, with the connection that it came on and all the others. */
  afterOrder(own: TLSSocket, others: TLSSocket[], answer: () => void): unknown;
}

async function order({ http2, page, afterOrder }: Shop) {
  const sockets: TLSSocket[] = [];
  let orders = 0;
  async function handle({ method, url, socket }: IncomingMessage, response: ServerResponse) {
    const answer = (body: string) => response.writeHead(200, { 'content-type': 'text/html' }).end(body);
    await sleep(100);
    if (method !== 'POST') return answer(url === '/' ? page : `/*${' '.repeat(200)}*/`);
    orders += 1;
    const own = sockets.find(({ remotePort }) => remotePort === socket.remotePort) as TLSSocket;
    await sleep(400);
    if (orders > 1) return answer('Thank you');
    const others = sockets.filter((other) => other !== own);
    return afterOrder(own, others, () => answer('Thank you'));
  }
  const server = (http2 ? createSecureServer(tls) : createServer(tls)).on('request', handle);
  server.on('secureConnection', (socket) => sockets.push(socket)).listen(0, '127.0.0.1');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server, 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const placing = click('Place order', { effect: 'order', expect: { text: 'Thank you' } });
  const ordering = skill(
    [],
    { url, origins: [url], effects: { order: { risk: 'order' } } },
    { steps: numbered([{ action: 'navigate', url }, placing]) },
  );
  const { outcome } = await replay({ ...browserEnv, pool }, ordering, { inputs: {}, effects: asking() });
  return { outcome, orders };
}

describe('an order whose connection is lost before the answer', () => {
  test.for<[string, Shop]>([
    ['a form, cut off', { page: FORM, afterOrder: (own) => own.destroy() }],
    ['a form, closed in good order', { page: FORM, afterOrder: (own) => own.end() }],
    ['a script, cut off', { page: scripted(), afterOrder: (own) => own.destroy() }],
    ['a form over HTTP/2', { http2: true, page: FORM, afterOrder: (own) => own.destroy() }],
    [
      'a script over HTTP/2, which meanwhile answers another request',
      { http2: true, page: scripted("fetch('/progress')"), afterOrder: (own) => own.destroy() },
    ],
  ])('is placed once and is uncertain: %s', async ([, shop]) => {
    expect(await order(shop)).toEqual({ outcome: 'uncertain', orders: 1 });
  });
});

test('a slow order passes, although the site closes its idle connections meanwhile', async () => {
  const afterOrder: Shop['afterOrder'] = async (_, others, answer) => {
    expect(others).not.toEqual([]);
    for (const other of others) other.end();
    await sleep(200);
    answer();
  };
  expect(await order({ page: FORM, afterOrder })).toEqual({ outcome: 'passed', orders: 1 });
});
