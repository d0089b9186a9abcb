// The example site's server. It needs nothing but Node.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { bookPage, missingPage, quotePage, redesignedQuotePage, trackPage } from './pages.mjs';
import { PARCELS, quote } from './rates.mjs';

/** The origin that the files in recordings/ were made on. */
export const RECORDED_ORIGIN = 'http://127.0.0.1:4600';

const html = (body, status = 200) => ({ status, type: 'text/html', body });
const json = (reply) => ({ status: reply.error ? 422 : 200, type: 'application/json', body: JSON.stringify(reply) });
const asset = (name, type) => ({ status: 200, type, body: readFileSync(new URL(`public/${name}`, import.meta.url)) });

function track({ number }) {
  return Object.hasOwn(PARCELS, number) ? PARCELS[number] : { error: 'We know no parcel with that number.' };
}

/** Serves the site on loopback. `orders` lists the collections that were booked. */
export async function startSite({ port = 0, redesigned = false } = {}) {
  const orders = [];
  const redesign = () => {
    redesigned = true;
    return { redesigned };
  };
  const book = ({ address, postcode }) => {
    if (!address || !postcode) return { error: 'Enter the address and its postcode.' };
    return { reference: `COL-${7000 + orders.push({ address, postcode })}` };
  };
  const routes = {
    'GET /': () => html(redesigned ? redesignedQuotePage : quotePage),
    'GET /track': () => html(trackPage),
    'GET /book': () => html(bookPage),
    'GET /site.css': () => asset('site.css', 'text/css'),
    'GET /site.js': () => asset('site.js', 'text/javascript'),
    'GET /api/quote': (values) => json(quote(values)),
    'GET /api/track': (values) => json(track(values)),
    'POST /api/collections': (values) => json(book(values)),
    'POST /redesign': () => json(redesign()),
  };

  const server = createServer(async (request, response) => {
    const [path, query] = request.url.split('?');
    const values = new URLSearchParams(request.method === 'POST' ? await text(request).catch(() => '') : query);
    const route = routes[`${request.method} ${path}`] ?? (() => html(missingPage, 404));
    const { status, type, body } = route(Object.fromEntries(values));
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' }).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    orders,
    redesign,
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
