// A worker's own /healthz and /metrics. It can start nothing, so unlike the dashboard it asks for no token.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, SetupError } from '../engine/errors.js';
import type { Health } from './health.js';

interface Monitored {
  health(): Promise<Health>;
  metrics(): Promise<string>;
}

async function reply(monitored: Monitored, path?: string): Promise<[status: number, type: string, body: string]> {
  if (path === '/metrics') return [200, 'text/plain; version=0.0.4', await monitored.metrics()];
  if (path !== '/healthz') return [404, 'text/plain', 'Try /healthz or /metrics.'];
  const health = await monitored.health();
  return [health.ok ? 200 : 503, 'application/json', JSON.stringify(health)];
}

export async function serveMonitor(
  monitored: Monitored,
  port: number,
  host: string,
): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    reply(monitored, request.url?.split('?')[0])
      .catch((error) => [500, 'text/plain', messageOf(error)] as const)
      .then(([status, type, body]) => response.writeHead(status, { 'content-type': type }).end(body));
  }).listen(port, host);
  await once(server, 'listening').catch((error) => {
    throw new SetupError(`Cannot listen on ${host}:${port} (${messageOf(error)}).`, 'Choose another with --port.');
  });
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
