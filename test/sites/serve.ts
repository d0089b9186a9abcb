// A loopback server for tests that need a few lines of HTML.
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Visit {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A string is a page of HTML. */
export type Reply =
  string | { status?: number; headers?: Record<string, string>; body?: string | Uint8Array; json?: unknown };

/** A function that returns nothing answers through `response` itself. */
export type Route =
  Reply | ((visit: Visit, response: ServerResponse) => Reply | undefined | Promise<Reply | undefined>);

export interface TestSite {
  origin: string;
  /** Keyed by "/path" or "METHOD /path", with "*" for the rest. A test may change them while the site runs. */
  routes: Record<string, Route>;
  visits: Visit[];
  /** How many TCP connections were opened to it, whatever they carried. */
  connections(): number;
  close(): Promise<void>;
}

export function redirect(location: string, headers: Record<string, string> = {}): Reply {
  return { status: 303, headers: { location, ...headers } };
}

function send(response: ServerResponse, reply: Reply): void {
  const { status = 200, headers, body, json } = typeof reply === 'string' ? { body: `<!doctype html>${reply}` } : reply;
  const type = json === undefined ? 'text/html; charset=utf-8' : 'application/json';
  response.writeHead(status, { 'content-type': type, ...headers });
  response.end(json === undefined ? body : JSON.stringify(json));
}

export async function serve(routes: Record<string, Route> = {}): Promise<TestSite> {
  const visits: Visit[] = [];
  let connections = 0;
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url ?? '/', 'http://localhost');
    const body = await text(request).catch(() => '');
    const visit = { method: request.method ?? 'GET', path, query, headers: request.headers, body };
    if (path !== '/favicon.ico') visits.push(visit);
    const route = site.routes[`${visit.method} ${path}`] ?? site.routes[path] ?? site.routes['*'];
    const reply =
      typeof route === 'function' ? await route(visit, response) : (route ?? { status: 404, body: 'Not found' });
    if (reply !== undefined) send(response, reply);
  });
  server.on('connection', () => connections++);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const site: TestSite = {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    routes,
    visits,
    connections: () => connections,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
  return site;
}
