// Every request of a browser context passes through its own filtering proxy. Playwright's request interception is no
// allow-list: redirects, WebSockets and shared workers get past it.
import { lookup } from 'node:dns';
import { Agent } from 'node:http';
import type { LookupFunction, Socket } from 'node:net';
import { RequestError, Server } from 'proxy-chain';
import { Origins, type Reach } from './origins.js';
import { type PendingWrites, ResendGuard } from './resends.js';

export interface FilteringProxy {
  server: string;
  /** Until this is called, nothing passes. */
  allow(origins: Reach): void;
  /** These requests are kept from being sent twice. */
  sendOnce(writes: PendingWrites): void;
  /** From now on nothing leaves. Open connections are kept, so that a page still tries to use them. */
  isolate(): void;
  /** Also cuts the connections that are open. */
  close(): Promise<void>;
}

/** As Node's own agent: shorter than servers keep an idle connection, so a closed one is seldom reused. */
const IDLE_CONNECTION_MS = 5000;

/** proxy-chain answers 404 for a host that is not found, which would read as a missing page and not as an outage. */
const lookupOrFail: LookupFunction = (hostname, options, done) =>
  lookup(hostname, options, (error, address, family) =>
    done(error && Object.assign(error, { code: 'ECONNREFUSED' }), address, family),
  );

export async function startProxy(upstreamProxyUrl?: string): Promise<FilteringProxy> {
  let allowed: Reach = new Origins([]);
  const httpAgent = new Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  const resends = new ResendGuard();
  const tunnels = new Set<Socket>();
  const piped = new WeakSet<Socket>();
  const proxy = new Server({
    host: '127.0.0.1',
    port: 0,
    prepareRequestFunction: ({ request, hostname, port, isHttp }) => {
      if (!(isHttp ? allowed.allows(request.url ?? '') : allowed.allowsTunnel(hostname, port)))
        throw new RequestError("Belay stopped this request: its origin is not among the contract's origins.", 403);
      // Over plain HTTP the proxy itself answers a lost request, so the browser does not send it again.
      if (!isHttp && !resends.admit(request.socket, hostname, port))
        throw new RequestError('Belay stopped this connection: it could send an effect a second time.', 503);
      if (!isHttp) {
        const { socket } = request;
        tunnels.add(socket.once('pipe', () => piped.add(socket)).once('close', () => tunnels.delete(socket)));
      }
      return { upstreamProxyUrl, httpAgent, dnsLookup: lookupOrFail as typeof lookup };
    },
  });
  await proxy.listen();
  return {
    server: `http://127.0.0.1:${proxy.port}`,
    allow: (origins) => {
      allowed = origins;
    },
    sendOnce: (writes) => {
      resends.pendingWrites = writes;
    },
    isolate: () => {
      allowed = new Origins([]);
      for (const socket of tunnels) {
        // A tunnel that is still connecting has no pipe to take away yet.
        if (piped.has(socket)) socket.unpipe();
        else socket.destroy();
      }
    },
    close: async () => {
      allowed = new Origins([]);
      httpAgent.destroy();
      await proxy.close(true);
    },
  };
}
