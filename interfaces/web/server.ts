// The server of `belay up`: the dashboard, the HTTP API, /metrics and /healthz.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { messageOf, SetupError, UsageError } from '../../engine/errors.js';
import { packagePath } from '../../engine/package-root.js';
import type { Belay } from '../client/types.js';
import { apiRoutes } from './api/routes.js';
import { Sessions } from './api/sessions.js';
import { type Access, isForPrograms, isLoopback, isSignedIn, refusalOf, tokenRoutes } from './guard.js';
import { errorPage, pageRoutes } from './pages/routes.js';

export interface DashboardOptions {
  port: number;
  host?: string;
  /** By default, BELAY_DASHBOARD_TOKEN. */
  token?: string;
}

export interface Dashboard {
  url: string;
  close(): Promise<void>;
}

/** Nothing slows guessing down, so the token has to be too long to guess. */
const SHORTEST_TOKEN = 16;
const ASSETS = { 'main.js': 'text/javascript', 'main.css': 'text/css', 'icon.svg': 'image/svg+xml' };
const SELF = ["'self'"];

function accessOf(
  env: NodeJS.ProcessEnv,
  { host = '127.0.0.1', token = env.BELAY_DASHBOARD_TOKEN || undefined }: DashboardOptions,
): Access {
  const names = (env.BELAY_DASHBOARD_HOSTS ?? '')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const remedy = `Set BELAY_DASHBOARD_TOKEN to at least ${SHORTEST_TOKEN} random characters.`;
  const outside = [host, ...names].find((name) => !isLoopback(name));
  if (token === undefined && outside !== undefined) {
    throw new UsageError(
      `The dashboard can run skills and approve effects, so on ${outside} it needs a token. ${remedy}`,
    );
  }
  if (token !== undefined && token.length < SHORTEST_TOKEN)
    throw new UsageError(`The dashboard's token is too short. ${remedy}`);
  return { host, names, token };
}

function statusOf(error: Error): ContentfulStatusCode {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof UsageError) return 400;
  return error instanceof SetupError ? 503 : 500;
}

function appOf(belay: Belay, access: Access, sessions: Sessions): Hono {
  const app = new Hono();
  const contentSecurityPolicy = { defaultSrc: SELF, formAction: SELF, baseUri: ["'none'"], frameAncestors: ["'none'"] };
  app.use(secureHeaders({ contentSecurityPolicy, referrerPolicy: 'same-origin', strictTransportSecurity: false }));
  app.use(async (context, next) => {
    context.header('cache-control', 'no-store');
    const error = refusalOf(context, access);
    return error ? context.json({ error }, 403) : next();
  });

  for (const [name, type] of Object.entries(ASSETS)) {
    app.get(`/assets/${name}`, async (context) =>
      context.body(await readFile(packagePath('dist/dashboard', name), 'utf8'), 200, {
        'content-type': `${type}; charset=utf-8`,
      }),
    );
  }
  app.get('/healthz', async (context) => {
    const health = await belay.health();
    return context.json(isSignedIn(context, access) ? health : { ok: health.ok }, health.ok ? 200 : 503);
  });
  app.route('/', tokenRoutes(access));
  app.get('/metrics', async (context) =>
    context.body(await belay.metrics(), 200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }),
  );
  app.route('/api', apiRoutes(belay, sessions));
  app.route('/', pageRoutes(belay));

  app.onError((error, context) => {
    const status = statusOf(error);
    if (status === 500) belay.project.log.error({ err: error, path: context.req.path }, 'A request failed');
    if (!isForPrograms(context.req.path) && isSignedIn(context, access))
      return errorPage(belay, status, error.message).then((page) => context.html(page, status));
    return context.json(
      { error: error.message, problems: error instanceof UsageError ? error.problems : undefined },
      status,
    );
  });
  return app;
}

export async function serveDashboard(belay: Belay, options: DashboardOptions): Promise<Dashboard> {
  const access = accessOf(belay.project.env, options);
  const sessions = new Sessions(belay);
  const server = createServer(
    getRequestListener(appOf(belay, access, sessions).fetch, { overrideGlobalObjects: false }),
  );
  await once(server.listen(options.port, access.host), 'listening').catch((error) => {
    throw new SetupError(
      `The dashboard cannot listen on ${access.host}:${options.port} (${messageOf(error)}).`,
      'Choose another port with --port.',
    );
  });
  const host = ['0.0.0.0', '::'].includes(access.host) ? 'localhost' : access.host;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      await new Promise((closed) => server.close(closed).closeAllConnections());
      await sessions.closeAll();
    },
  };
}
