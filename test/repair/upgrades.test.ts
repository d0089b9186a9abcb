// What real upgrades do. Each fix is then run on other inputs.
import { describe, expect, it } from 'vitest';
import { click, read, setScene } from '../browser/scene.js';
import { fill, heal, learn } from './healing.js';

const scene = await setScene({ BELAY_SECRET_PASSWORD: 'quiet-Harbour-7' });
const { site, run } = scene;
const queryOf = ({ query }) => Object.fromEntries(query);

async function healed(skill, routes) {
  Object.assign(site.routes, routes);
  const { fixed, reason, tried, proof } = await heal(scene, skill);
  expect(fixed, JSON.stringify({ reason, tried, proof: proof?.reason })).toBeDefined();
  return async (inputs = {}) => {
    const { output, failure } = await run({ ...fixed, contract: { ...fixed.contract, samples: [] } }, { inputs });
    return failure?.message ?? output;
  };
}

describe('a table', () => {
  const ROWS = {
    North: [
      ['A-1', '40', '40', '2026-03-03'],
      ['A-2', '15', '18', '2026-03-21'],
    ],
    South: [
      ['B-7', '70', '84', '2026-11-02'],
      ['B-8', '5', '6', '2026-01-30'],
      ['B-9', '9', '11', '2026-05-06'],
    ],
  };
  const south = ROWS.South.map(([Order, Net, Gross, Due]) => ({ Order, Net, Gross, Due }));
  const cells = (tag, texts) => `<tr>${texts.map((text) => `<${tag}>${text}</${tag}>`).join('')}</tr>`;
  const table = (heads, rows) =>
    `<table><thead>${cells('th', heads)}<tbody>${rows.map((row) => cells('td', row)).join('')}</table>`;
  const page = (render) => (request) => `<h1>Orders</h1>${render(ROWS[queryOf(request).region])}`;
  const orders = () => {
    site.routes = {
      '/': '<form action=/orders><label>Region <select name=region><option>South<option>North</select></label><button>Show</button></form>',
      '/orders': page((rows) => table(['Order', 'Net', 'Gross', 'Due'], rows)),
    };
    const reading = { action: 'extract', fields: { orders: { target: { role: 'table' }, table: true } } } as const;
    return learn(scene, [{ ...fill('Region', 'region'), action: 'select' }, click('Show'), reading], {
      region: 'North',
    });
  };

  it('keeps its keys and its dates when its columns are renamed, reordered and reformatted', async () => {
    const american = (day) => day.replace(/(....)-(..)-(..)/, '$2/$3/$1');
    const moved = ([id, net, gross, due]) => [american(due), gross, id, net];
    const call = await healed(await orders(), {
      '/orders': page((rows) => table(['Pay by', 'With tax', 'Reference', 'Before tax'], rows.map(moved))),
    });
    expect(await call({ region: 'South' })).toEqual({ orders: south });
  });

  it('becomes cards', async () => {
    const card = ([id, net, gross, due]) =>
      `<article class=card><h3>${id}</h3><dl><dt>Gross<dd>${gross}<dt>Net<dd>${net}<dt>Due<dd>${due}</dl></article>`;
    const call = await healed(await orders(), { '/orders': page((rows) => `<div>${rows.map(card).join('')}</div>`) });
    expect(await call({ region: 'South' })).toEqual({ orders: south });
  });
});

it('clicks a header again when its first click now puts the lowest first', async () => {
  const page = (
    way,
  ) => `<table><thead><tr><th>Path<th onclick="draw(way *= -1)">Time<tbody></table><script>let way = ${way};
    const draw = (by) => { document.querySelector('tbody').innerHTML = [['/home', 40], ['/pay', 900], ['/cart', 7]]
      .sort((a, b) => by * (a[1] - b[1])).map((row) => '<tr><td>' + row.join('<td>')).join('') }; draw(0)</script>`;
  site.routes = { '/': page(1) };
  const skill = await learn(scene, [
    { action: 'click', target: { role: 'columnheader', name: 'Time' } },
    { action: 'extract', fields: { slowest: { target: { column: 'Path', nth: 0 } } } },
  ]);
  const call = await healed(skill, { '/': page(-1) });
  site.routes['/'] = page(-1).replace('7]]', '7000]]');
  expect(await call()).toEqual({ slowest: '/cart' });
});

it('keeps the shape of values that the page writes in another way', async () => {
  const account = (render) => (request) => {
    const [name, owed] = { 1041: [['Ann', 'Ng'], 2062], 1042: [['Bo', 'Lund'], 1234567.5] }[queryOf(request).id] ?? [
      [],
      0,
    ];
    const [holder, balance] = render(name, owed);
    return `<dl><dt>Holder<dd id=holder>${holder}<dt>Balance<dd id=balance>${balance}</dl>`;
  };
  site.routes = {
    '/': '<form action=/account><label>Account <input name=id></label><button>Show</button></form>',
    '/account': account((name, owed) => [name.join(' '), owed.toFixed(2)]),
  };
  const steps = [fill('Account', 'id'), click('Show'), read('#holder', 'holder'), read('#balance', 'balance')];
  const call = await healed(await learn(scene, steps, { id: '1041' }), {
    '/account': account((name, owed) => [name.toReversed().join(', '), `£${owed.toLocaleString('en')}`]),
  });
  expect(await call({ id: '1042' })).toEqual({ holder: 'Bo Lund', balance: '1234567.50' });
});

it('follows a renamed button to a new address only if other inputs get their old answers there', async () => {
  const form = (address, name) =>
    `<form action=${address}><label>Weight <input name=kg></label><button>${name}</button></form>`;
  const quote =
    (price) =>
    ({ query }) =>
      `<h1>Your parcel quote</h1><p id=out>£${price(Number(query.get('kg')))}.00</p>`;
  site.routes = { '/': form('/quote', 'Get quote'), '/quote': quote((kg) => kg * 3) };
  const skill = await learn(scene, [fill('Weight', 'kg'), click('Get quote'), read('#out')], { kg: '400' });
  site.routes = { '/': form('/pallets', 'Work it out'), '/pallets': quote((kg) => kg + 800) };
  expect((await heal(scene, skill)).fixed).toBeUndefined();
  const call = await healed(skill, { '/': form('/prices', 'Work it out'), '/prices': quote((kg) => kg * 3) });
  expect(await call({ kg: '7' })).toEqual({ result: '£21.00' });
});

describe('a typed date', () => {
  const form = (field) => `<form action=/slots><label>Day ${field}</label><button>Show</button></form>`;
  const slots = () => {
    site.routes = {
      '/': form('<input name=day>'),
      '/slots': (request) => {
        const day = new Date(`${queryOf(request).day.replace(/^(..)\/(..)/, '$2/$1')} UTC`);
        return `<p id=out>${day.getTime() / 864e5} free</p>`;
      },
    };
    return learn(scene, [fill('Day', 'day'), click('Show'), read('#out')], { day: '21/03/2026' });
  };
  const second = { result: `${Date.UTC(2025, 10, 2) / 864e5} free` };

  it("becomes the browser's own date field", async () => {
    const call = await healed(await slots(), { '/': form('<input type=date name=day>') });
    expect(await call({ day: '02/11/2025' })).toEqual(second);
  });

  it('must be picked from a calendar that opens on another month', async () => {
    const calendar = `<div id=picker hidden><a href=# onclick="turn(-12)">«</a> <a href=# onclick="turn(-1)">‹</a> <b id=title></b>
      <a href=# onclick="turn(1)">›</a><div id=days></div></div><script>let month = 0;
      const dayAt = (n) => new Date(Date.UTC(2026, month, n));
      function turn(by) {
        month += by; picker.hidden = false;
        title.textContent = dayAt(1).toLocaleString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });
        days.innerHTML = Array.from({ length: 42 }, (_, n) => '<button onclick="pick(' + (n - 3) + ')">' + dayAt(n - 3).getUTCDate() + '</button>').join('');
      }
      function pick(n) { document.forms[0].day.value = dayAt(n).toLocaleDateString('en-GB', { timeZone: 'UTC' }); picker.hidden = true }</script>`;
    const call = await healed(await slots(), { '/': form('<input name=day readonly onclick="turn(0)">') + calendar });
    expect(await call({ day: '02/11/2025' })).toEqual(second);
    expect(await call({ day: '02/11/1925' })).toBe('The calendar cannot be turned to 1925-11-02.');
  });
});

it('follows a login into a dialog with two steps, and a link into a menu where it has an icon and a count', async () => {
  let unread = 3;
  const password = '<label>Password <input type=password name=password></label><button>Log in</button>';
  site.routes = {
    '/': `<form method=post action=/home><label>User <input name=user></label>${password}</form>`,
    '/home': '<a href=/inbox>Inbox</a> <a href=/sent>Sent</a>',
    '/inbox': '<h1>Inbox</h1><dl><dt>Latest<dd id=out>Invoice 88</dl>',
    '/sent': '<h1>Sent</h1><dl><dt>Latest<dd id=out>Order 12</dl>',
  };
  const steps = [
    fill('User', 'user'),
    { action: 'fill', target: { label: 'Password' }, value: '{{secrets.PASSWORD}}' },
    click('Log in'),
    { action: 'click', target: { role: 'link', name: 'Inbox' } },
    read('#out'),
  ];
  const call = await healed(await learn(scene, steps, { user: 'ops' }, { secrets: { PASSWORD: {} } }), {
    '/': `<button onclick="box.showModal()">Sign in</button><dialog id=box><form action=/password>
      <label>User <input name=user></label><button>Next</button></form></dialog>`,
    '/password': (request) =>
      `<form method=post action=/home><input type=hidden name=user value=${queryOf(request).user}>${password}</form>`,
    '/home': () => `<button aria-expanded=false aria-controls=side onclick="side.hidden = false">☰</button>
      <nav id=side hidden><a href=/sent>📤 Sent</a> <a href=/inbox>📥 Inbox <span>${unread}</span></a></nav>`,
  });
  unread = 14;
  expect(await call({ user: 'ops' })).toEqual({ result: 'Invoice 88' });
});
