// The site of the speed benchmark: a form of any length, a single-page app, a late page and a large one.
import { createServer } from 'node:http';

export const LATE_MS = 4000;

const page = (body) => `<!doctype html><html lang="en"><title>Speed</title><body>${body}</body></html>`;
const range = (count) => Array.from({ length: count }, (_, index) => index);
const letters = (index) => String.fromCharCode(97 + Math.floor(index / 26), 97 + (index % 26));

/** Opening the page, sending the form and reading the answer are three steps, and each field is one. */
export function fieldsOf(steps) {
  const kinds = ['text', 'select', 'checkbox'];
  return range(steps - 3).map((index) => ({
    name: `f${letters(index)}`,
    label: `Field ${letters(index)}`,
    kind: kinds[index % 3],
  }));
}

function control({ name, label, kind }) {
  const options = ['Small', 'Medium', 'Large'].map((size) => `<option>${size}</option>`).join('');
  const input =
    kind === 'select'
      ? `<select id="${name}" name="${name}">${options}</select>`
      : `<input id="${name}" name="${name}" type="${kind}">`;
  return `<p><label for="${name}">${label}</label> ${input}</p>`;
}

const form = (steps, more = '') =>
  `<h1>Estimate</h1><form action="/answer">${fieldsOf(steps).map(control).join('')}<button>Calculate</button></form>${more}`;

const answerTo = (query) => `${[...query.values()].join('').length * 3} EUR`;

const APP = `<p>Estimate: <output id="answer"></output></p><script>
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const reply = await fetch('/api/estimate?' + new URLSearchParams(new FormData(event.target)));
    document.querySelector('output').textContent = (await reply.json()).estimate;
  };
</script>`;

/** Five hundred rows of ten elements each. */
const LARGE = `<h1>Orders</h1><table><tr><th>Order</th><th>Customer</th><th>State</th><th>Pick</th><th>More</th></tr>${range(
  500,
)
  .map(
    (row) =>
      `<tr><td><a href="/orders/${row}">Order ${row}</a></td><td>Customer ${letters(row)}</td><td><span>Packed</span></td>` +
      `<td><input type="checkbox" aria-label="Pick ${row}"></td><td><button>Details</button></td></tr>`,
  )
  .join('')}</table>`;

function reply({ pathname, searchParams }, state) {
  if (pathname === '/api/estimate') return JSON.stringify({ estimate: answerTo(searchParams) });
  if (pathname === '/answer') return page(`<p>Estimate: <output id="answer">${answerTo(searchParams)}</output></p>`);
  if (pathname === '/app') return page(form(6, APP));
  if (pathname === '/large') return page(LARGE);
  const html = form(Number(pathname.slice(1)) || 6);
  if (state === 'gone') return page('<h1>Estimate</h1>');
  return page(
    state === 'late'
      ? `<script>setTimeout(() => { document.body.innerHTML = ${JSON.stringify(html)}; }, ${LATE_MS})</script>`
      : html,
  );
}

export async function startSite() {
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    response.setHeader('content-type', url.pathname.startsWith('/api') ? 'application/json' : 'text/html');
    response.end(reply(url, site.state));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const site = {
    origin: `http://127.0.0.1:${server.address().port}`,
    state: 'normal',
    close: () => server.close().closeAllConnections(),
  };
  return site;
}
