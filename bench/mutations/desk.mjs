// A help desk with what the generated sites lack: paged lists beside shorter ones, filters that the sample does not
// need, and buttons that differ only in their address or a hidden field.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';

const PAGE_SIZE = 5;
/** For each team, how many tickets it has, and how many of those are urgent and open. */
const TEAMS = { Billing: [2, 2], Hardware: [12, 7], Legal: [5, 1], Network: [9, 4] };
const TICKETS = Object.entries(TEAMS).flatMap(([team, [count, pressing]], place) =>
  Array.from({ length: count }, (_, n) => ({
    id: `T-${(place + 1) * 100 + n}`,
    title: `${team} request ${(place + 1) * 100 + n}`,
    team,
    urgent: n < pressing || n % 2 === 0,
    open: n < pressing || n % 2 === 1,
    archived: n === 3,
  })),
);

const listed = ({ team, urgent, state, tidy }) =>
  TICKETS.filter(
    (ticket) =>
      ticket.team === team &&
      (!urgent || ticket.urgent) &&
      (state !== 'open' || ticket.open) &&
      !(tidy && ticket.archived),
  );
const items = (tickets) => tickets.map(({ title }) => `<li>${title}</li>`).join('');
const options = (names) => names.map((name) => `<option>${name}</option>`).join('');

const FRONT = `<h1>Help desk</h1><form action=/list><label>Team <select name=team><option></option>${options(Object.keys(TEAMS))}</select></label>
  <label><input type=checkbox name=urgent> Urgent only</label> <label><input type=checkbox name=tidy> Hide archived</label>
  <button>Show tickets</button></form>
  <form action=/ticket><label>Ticket <input name=id></label> <label>Order <input name=order></label> <button>Find</button></form>`;

function listPage(query) {
  const [all, page] = [listed(query), Number(query.page ?? 1)];
  const link = (words, more) => `<a href="/list?${new URLSearchParams({ ...query, page: 1, ...more })}">${words}</a>`;
  const next = all.length > page * PAGE_SIZE ? link('Next', { page: page + 1 }) : '';
  return `<h1>Tickets</h1><p>${link('Open', { state: 'open' })} ${link('Any state', { state: 'any' })} ${link('Newest', { sort: 'new' })}</p>
    <section><h2>Top three</h2><ol id=top>${items(all.slice(0, 3))}</ol></section>
    <section><h2>All matches</h2><ul id=matches>${items(all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE))}</ul>${next}</section>
    <dl><dt>Matches</dt><dd id=count>${all.length} tickets</dd><dt>On this page</dt><dd>${Math.min(all.length, PAGE_SIZE)} tickets</dd>
    <dt>In the team</dt><dd>${TEAMS[query.team]?.[0]} tickets</dd></dl>`;
}

function ticketPage({ id }) {
  const ticket = TICKETS.find((one) => one.id === id);
  if (!ticket) return '<p role=alert>No such ticket.</p>';
  const button = (words, fields, address = '/change') =>
    `<form method=post action=${address}>${Object.entries({ id, action: 'close', ...fields })
      .map(([name, value]) => `<input type=hidden name=${name} value=${value}>`)
      .join(
        '',
      )}<button onclick="note.value = why.value; notify.value = tell.checked; remark.value = aside.value; watch.value = follow.checked">${words}</button>
      <input type=hidden name=note><input type=hidden name=notify><input type=hidden name=remark><input type=hidden name=watch></form>`;
  return `<h1>${ticket.title}</h1><label>Reason <input id=why></label> <label>Private remark <input id=aside></label>
    <label><input type=checkbox id=tell> Tell the customer</label> <label><input type=checkbox id=follow> Watch</label>
    <section><h2>This ticket</h2>${button('Close ticket')}${button('Reopen ticket', { action: 'reopen' })}${button('Close as spam', { flag: 'spam' })}</section>
    <section><h2>Linked ticket</h2>${button('Close ticket', { id: 'T-999' })}</section>
    <section><h2>Whole thread</h2>${button('Close ticket', {}, '/thread/change')}</section>
    <section><h2>For good</h2>${button('Close ticket', { lock: 1 })}</section>`;
}

const script = (lines) => (origin) => [`goto('${origin}/')`, ...lines].map((line) => `await page.${line};`).join('\n');
const FILTERING = [
  "getByLabel('Team').selectOption('Billing')",
  "getByLabel('Urgent only').check()",
  "getByRole('button', { name: 'Show tickets' }).click()",
  "getByRole('link', { name: 'Open' }).click()",
];
const pressing = ({ team }) => listed({ team, urgent: true, state: 'open' });
const byTeam = {
  text: script(FILTERING),
  values: { team: 'Billing' },
  other: ['Hardware', 'Legal', 'Network'].map((team) => ({ team })),
  mistakes: 25,
};

export const desk = {
  async serve(use) {
    const data = [];
    const server = createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, 'http://desk');
      if (request.method === 'POST')
        data.push({ pathname, ...Object.fromEntries(new URLSearchParams(await text(request))) });
      const page = { '/': () => FRONT, '/list': listPage, '/ticket': ticketPage }[pathname] ?? (() => '<p>Done.</p>');
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(`<!doctype html><link rel=icon href="data:,">${page(Object.fromEntries(searchParams))}`);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      return await use({ origin: `http://127.0.0.1:${server.address().port}`, data });
    } finally {
      server.close().closeAllConnections();
    }
  },
  fingerprint: ({ data }) => JSON.stringify(data),
  tasks: [
    {
      ...byTeam,
      id: 'list',
      outputs: { titles: '#matches' },
      finish(skill) {
        skill.playbook.steps.at(-1).fields.titles.next = { role: 'link', name: 'Next' };
        return skill;
      },
      check: ({ values, output }) =>
        isDeepStrictEqual(
          output.titles,
          pressing(values).map(({ title }) => title),
        ),
    },
    {
      ...byTeam,
      id: 'count',
      outputs: { count: '#count' },
      check: ({ values, output }) => output.count === `${pressing(values).length} tickets`,
    },
    {
      id: 'close',
      text: script([
        "getByLabel('Ticket').fill('T-201')",
        "getByRole('button', { name: 'Find' }).click()",
        "getByLabel('Reason').fill('Replaced')",
        "getByLabel('Tell the customer').check()",
        "getByRole('button', { name: 'Close ticket' }).first().click()",
      ]),
      values: { id: 'T-201', note: 'Replaced' },
      other: { id: 'T-403', note: 'Works again' },
      mistakes: 25,
      writes: true,
      reset: ({ data }) => data.splice(0),
      check: ({ data, values }) =>
        isDeepStrictEqual(data, [
          { pathname: '/change', action: 'close', notify: 'true', remark: '', watch: 'false', ...values },
        ]),
    },
  ],
};
