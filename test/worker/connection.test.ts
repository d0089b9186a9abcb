// Temporal Cloud cannot be reached from a test, so a real server is put behind a front that demands the same things.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createSecureServer, connect as dial, type Http2SecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { connect } from '../../interfaces/client/belay.js';
import { connectClient, embeddedEndpoint } from '../../worker/connection.js';
import { testEnv } from '../harness/cli.js';
import { deploy, skillRepository } from '../harness/deployment.js';
import { eventually } from '../harness/eventually.js';
import type { ScratchRepository } from '../harness/repository.js';
import { apiSkill, openShop, type Shop } from '../harness/shop.js';
import { startTemporal } from '../harness/temporal.js';

const UNAUTHENTICATED = '16';

let temporal: Awaited<ReturnType<typeof startTemporal>>;
let shop: Shop;
let repository: ScratchRepository;
let front: Http2SecureServer;
let env: NodeJS.ProcessEnv;

function makeCertificates(cwd: string): void {
  const make = (name: string, more: string): void => {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem${more}`;
    execFileSync('openssl', args.split(' '), { cwd, stdio: 'pipe' });
  };
  const signed = ' -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';
  make('ca', '');
  make('server', `${signed} -addext subjectAltName=DNS:temporal.test`);
  make('client', signed);
}

function guard(address: string, read: (name: string) => Buffer): Http2SecureServer {
  const inner = dial(`http://${address}`).on('error', () => {});
  const tls = { ca: read('ca.pem'), cert: read('server.pem'), key: read('server.key'), requestCert: true };
  return createSecureServer(tls).on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== 'Bearer the-key') {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': UNAUTHENTICATED };
      return stream.respond(refusal, { endStream: true });
    }
    const call = inner.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.destroy());
    let trailers = {};
    call.on('trailers', (received) => {
      trailers = received;
    });
    call.on('response', (reply) => {
      const endStream = 'grpc-status' in reply;
      if (stream.destroyed) return;
      stream.respond(reply, { endStream, waitForTrailers: !endStream });
      if (!endStream) call.pipe(stream);
    });
    stream.on('wantTrailers', () => stream.sendTrailers(trailers)).on('close', () => call.destroy());
    stream.pipe(call);
  });
}

beforeAll(async () => {
  [temporal, shop] = await Promise.all([
    startTemporal({ config: ['system.namespaceCacheRefreshInterval="100ms"'] }),
    openShop(),
  ]);
  const admin = await connectClient(embeddedEndpoint(temporal));
  const day = { seconds: 86_400 } as never;
  await admin.workflowService.registerNamespace({ namespace: 'acme', workflowExecutionRetentionPeriod: day });
  await eventually('the namespace', () =>
    admin.workflowService.listSchedules({ namespace: 'acme' }).catch(() => false),
  );
  await admin.connection.close();

  const tls = { ca: 'ca.pem', cert: 'client.pem', key: 'client.key', serverName: 'temporal.test' };
  repository = skillRepository([apiSkill(shop, 'price')], { temporal: { namespace: 'acme', tls } });
  makeCertificates(repository.root);
  front = guard(temporal.address, (name) => readFileSync(join(repository.root, name))).listen(0, '127.0.0.1');
  await once(front, 'listening');
  env = testEnv({
    TEMPORAL_ADDRESS: `127.0.0.1:${(front.address() as AddressInfo).port}`,
    TEMPORAL_API_KEY: 'the-key',
  });
});

afterAll(async () => {
  front?.close();
  await Promise.all([temporal?.stop(), shop?.close()]);
  repository?.remove();
});

it.each([
  [{ TEMPORAL_API_KEY: 'another-key' }, /cannot be reached.*UNAUTHENTICATED.*correct TEMPORAL_ADDRESS/],
  [{ TEMPORAL_NAMESPACE: 'acne' }, /namespace "acne"/],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: 'lost.key' }, /lost\.key does not exist/],
  [{}, /No worker is polling .*belay worker/],
])('says what is wrong with %o', async (change, message) => {
  const belay = await connect({ root: repository.root, env: { ...env, ...change }, requireWorker: true });
  await expect(belay.run('price').finally(belay.close)).rejects.toThrow(message);
});

it('works in a namespace that needs mutual TLS and an API key', async () => {
  const { belay, close } = await deploy(repository, env);
  try {
    expect((await belay.run('price')).outcome).toBe('passed');
    expect((await belay.temporal()).options.namespace).toBe('acme');
  } finally {
    await close();
  }
});
