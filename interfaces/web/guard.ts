// Who may use the server: no other site, no other host name, and beyond loopback nobody without the token.
import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { type Context, Hono } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { HTTPException } from 'hono/http-exception';
import { readBody } from './body.js';
import { signInPage } from './pages/layout.js';

export interface Access {
  /** The address that the server listens on. */
  host: string;
  /** Other names that it is reached by. */
  names: string[];
  token?: string;
}

const COOKIE = 'belay';
const SIGNED_IN_SECONDS = 30 * 86_400;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
const same = (a: string, b: string): boolean => timingSafeEqual(digest(a), digest(b));

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIP(host) === 4 && host.startsWith('127.'));
}

/** A page elsewhere can point a name of its own at this machine, but it cannot do so with a bare address. */
export function isOwnHost(header: string, { host, names }: Access): boolean {
  const name = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d+)?$/.exec(header.toLowerCase())?.[1];
  if (!name) return false;
  if (isLoopback(name) || names.includes(name)) return true;
  return (
    !isLoopback(host) && (isIP(name.replace(/[[\]]/g, '')) !== 0 || [host, hostname().toLowerCase()].includes(name))
  );
}

/** Following a link to a page is allowed, so that alerts and pull requests can point here. */
function isCrossSite({ req }: Context): boolean {
  const [origin, site] = [req.header('origin'), req.header('sec-fetch-site')];
  if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== req.header('host')) return true;
  const followsLink =
    req.method === 'GET' && req.header('sec-fetch-dest') === 'document' && !req.path.startsWith('/api/');
  return (site === 'cross-site' || site === 'same-site') && !followsLink;
}

/** The cookie holds a digest, so that the token itself is never stored in a browser. */
const cookieFor = (token: string): string => digest(`cookie ${token}`).toString('hex');

export function isSignedIn(context: Context, { token }: Access): boolean {
  if (token === undefined) return true;
  return (
    same(context.req.header('authorization') ?? '', `Bearer ${token}`) ||
    same(getCookie(context, COOKIE) ?? '', cookieFor(token))
  );
}

export function isForPrograms(path: string): boolean {
  return path.startsWith('/api/') || path === '/metrics' || path === '/healthz';
}

export function refusalOf(context: Context, access: Access): string | undefined {
  if (!isOwnHost(context.req.header('host') ?? '', access)) {
    return 'This server does not answer to that host name. If it should, add the name to BELAY_DASHBOARD_HOSTS.';
  }
  return isCrossSite(context) ? 'Requests from other sites are refused.' : undefined;
}

/** Routes that are added after these need the token. */
export function tokenRoutes(access: Access): Hono {
  const app = new Hono();
  const { token } = access;
  if (token === undefined) return app;
  app.post('/sign-in', async (context) => {
    const given = new URLSearchParams(await readBody(context)).get('token') ?? '';
    if (!same(given, token)) return context.html(signInPage(true), 401);
    const secure = context.req.header('origin')?.startsWith('https:');
    setCookie(context, COOKIE, cookieFor(token), {
      httpOnly: true,
      sameSite: 'Lax',
      secure,
      maxAge: SIGNED_IN_SECONDS,
    });
    const from = context.req.header('referer') ?? '';
    const comesFromPage = from.startsWith(`${context.req.header('origin')}/`) && !from.endsWith('/sign-in');
    return context.redirect(comesFromPage ? from : '/', 303);
  });
  app.use(async (context, next) => {
    if (isSignedIn(context, access)) return next();
    context.header('www-authenticate', 'Bearer');
    if (!isForPrograms(context.req.path)) return context.html(signInPage(false), 401);
    throw new HTTPException(401, {
      message: 'Send the value of BELAY_DASHBOARD_TOKEN as "Authorization: Bearer TOKEN".',
    });
  });
  return app;
}
