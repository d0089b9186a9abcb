// Serves one site on loopback, and notes what each request did, for the oracle.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { buttonsOf, needed, routeOf, words } from '../sites/parts.mjs';
import { markupOf } from './markup.mjs';
import { renderPage, renderScreen } from './pages.mjs';

const PLAIN_PAGES = {
  '/': 'Welcome; Willkommen; Bienvenido',
  '/about': 'About us; Über uns; Quiénes somos',
  '/help': 'Help; Hilfe; Ayuda',
  '/site-search': 'Nothing found; Nichts gefunden; Sin resultados',
  '/subscribe': 'You are on the list; Sie sind angemeldet; Ya está apuntado',
};

function plain(site, status, wording, extra = '') {
  const title = words(wording);
  return { status, html: renderPage(site, { title }, `<h1>${markupOf(site).say(title)}</h1>${extra}`) };
}

function leftBehind(site) {
  const { path } = site.screens[0];
  if (site.moved.leaves === 'redirect') return { status: 301, headers: { location: path } };
  const link = `<a href="${path}">${markupOf(site).phrase('Go to the new page; Zur neuen Seite; Ir a la página nueva')}</a>`;
  return plain(site, 200, 'This page has moved; Diese Seite ist umgezogen; Esta página se ha movido', link);
}

/** What was sent, under the site's own keys, whatever the fields are called on the wire. */
function valuesOf(site, sent) {
  const keys = site.screens.flatMap((page) => [
    ...page.fields.map(({ key }) => key),
    ...(page.list ? [page.list.carries] : []),
  ]);
  const { fieldName } = markupOf(site);
  return Object.fromEntries(keys.map((key) => [key, sent.get(fieldName(key))?.trim()]).filter(([, value]) => value));
}

function answer(site, { method, path, sent, fragment }) {
  if (path === site.moved?.from && site.moved.leaves !== 'nothing') return leftBehind(site);
  if (Object.hasOwn(PLAIN_PAGES, path)) return plain(site, 200, PLAIN_PAGES[path]);
  const route = routeOf(site);
  const offered = route.flatMap(buttonsOf).map(({ to }) => to);
  const page = site.screens.find((each, index) => each.path === path && (index === 0 || offered.includes(each.name)));
  if (!page || Boolean(page.writes) !== (method === 'POST'))
    return plain(site, 404, 'Page not found; Seite nicht gefunden; Página no encontrada');

  const m = markupOf(site);
  const given = valuesOf(site, sent);
  const reply = (status, content) => ({ status, html: fragment ? content : renderPage(site, page, content) });
  const earlier = page.stray ? [] : route.slice(0, route.indexOf(page));
  const missing = earlier
    .flatMap(({ fields }) => needed(fields))
    .filter(({ key, kind }) => kind !== 'checkbox' && !given[key]);
  if (missing.length > 0)
    return reply(
      200,
      `<p role="alert">${m.phrase('Please fill in; Bitte ausfüllen; Rellene')}: ${missing.map(m.say).join(', ')}</p>`,
    );
  const values = { ...(page.stray && site.samples[0]), ...given, ...site.assumed };
  return { ...reply(200, renderScreen(site, page, values)), reached: page, given };
}

/** `show` swaps the site and forgets the visits; `takeVisits` returns those since it was last called. */
export async function serveSite(firstSite) {
  let site = firstSite;
  const visits = [];
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const [path, query] = request.url.split('?');
    const sent = new URLSearchParams(method === 'POST' ? await text(request).catch(() => '') : query);
    const reply = answer(site, { method, path, sent, fragment: 'x-fragment' in headers });
    visits.push({ method, path, reached: reply.reached, given: reply.given ?? {} });
    response.writeHead(reply.status, {
      'content-type': 'text/html; charset=utf-8',
      'cache-control': 'no-store',
      ...reply.headers,
    });
    response.end(reply.html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    show(next) {
      site = next;
      visits.length = 0;
    },
    takeVisits: () => visits.splice(0),
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
