// A small shop that can be redesigned or taken down, and skills for it.
import { Contract } from '../../engine/skill/contract.js';
import { todayIn } from '../../engine/skill/inputs.js';
import { Playbook } from '../../engine/skill/playbook.js';
import { Site } from '../../engine/skill/site.js';
import type { Skill } from '../../engine/skill/skill.js';
import { type Reply, type Route, redirect, serve, type TestSite } from '../sites/serve.js';

export interface Shop extends TestSite {
  state: {
    /** The text of the search page's button. With none, the search is gone. */
    searchButton?: string;
    loginButton: string;
    password: string;
    /** Sessions from before a change of this number are refused. */
    epoch: number;
    down: boolean;
    /** Runs when an order has been taken, before the browser is answered. */
    onOrder?: (reference: string) => unknown;
    /** Runs before the search page is sent. */
    onSearchPage?: () => unknown;
    onCheckout?: () => unknown;
  };
  /** The reference of every order that arrived. */
  orders: string[];
}

const priceOf = (item: string): string => `$${item.length * 3}.50`;
const page = (title: string, body: string): string => `<title>${title}</title><main><h1>${title}</h1>${body}</main>`;

export async function openShop(): Promise<Shop> {
  const state: Shop['state'] = { searchButton: 'Search', loginButton: 'Log in', password: '', epoch: 1, down: false };
  const orders: string[] = [];
  const loginPage = (notice = ''): string =>
    page(
      'Welcome',
      `${notice}<form method="post" action="/login"><label>Password <input type="password" name="password"></label>
       <button id="enter" class="primary">${state.loginButton}</button></form>`,
    );

  const pages: Record<string, Extract<Route, (...args: never[]) => unknown>> = {
    async '/'() {
      await state.onSearchPage?.();
      const form = `<form action="/search" role="search"><label>Product <input type="search" name="q"></label>
        <button id="go" class="primary">${state.searchButton}</button></form>`;
      return page('Catalogue', state.searchButton ? form : '<p>The catalogue is now sent by post.</p>');
    },
    '/search': ({ query }) =>
      page('Result', `<p>Price <b data-testid="price">${priceOf(query.get('q') ?? '')}</b></p>`),
    '/api/price': ({ query }) => ({ json: { price: priceOf(query.get('q') ?? '') } }),
    async '/checkout'() {
      await state.onCheckout?.();
      return page(
        'Checkout',
        '<form method="post" action="/orders"><label>Reference <input name="reference"></label><button>Place order</button></form>',
      );
    },
    async 'POST /orders'({ body }) {
      const reference = new URLSearchParams(body).get('reference') ?? '';
      orders.push(reference);
      await state.onOrder?.(reference);
      return page('Thank you', '<p>Your order is placed.</p>');
    },
    'GET /orders': () => page('Orders', orders.map((reference) => `<p>Order ${reference} received</p>`).join('')),
    'GET /login': () => loginPage(),
    'POST /login': ({ body }) =>
      new URLSearchParams(body).get('password') === state.password
        ? redirect('/account', { 'set-cookie': `session=${state.epoch}` })
        : loginPage('<p role="alert">Wrong password</p>'),
    '/account': ({ headers }) =>
      headers.cookie === `session=${state.epoch}`
        ? page('Your account', '<a href="/logout">Log out</a><p>Points <b data-testid="points">120</b></p>')
        : redirect('/login'),
  };
  const unavailable: Reply = { status: 503, body: '<h1>Service unavailable</h1>' };
  const routes = Object.entries(pages).map(([path, route]): [string, Route] => [
    path,
    (visit, response) => (state.down ? unavailable : route(visit, response)),
  ]);
  return { ...(await serve(Object.fromEntries(routes))), state, orders };
}

type Changes = { contract?: object; playbook?: object };

function skillOf(name: string, url: string, contract: object, playbook: object): Skill {
  return {
    name,
    contract: Contract.parse({ version: 1, url, origins: [new URL(url).origin], ...contract }),
    playbook: Playbook.parse({ version: 1, verifiedAt: todayIn(), ...playbook }),
    anchors: { version: 1, steps: {} },
    strategy: '',
  };
}

const open = (url: string) => ({ id: 'open', intent: 'Open the page', action: 'navigate', url });
const read = (field: string) => ({
  id: 'read',
  intent: `Read the ${field}`,
  action: 'extract',
  fields: { [field]: { target: { testId: field } } },
});
const outputOf = (field: string) => ({
  type: 'object',
  properties: { [field]: { type: 'string' } },
  required: [field],
});

export function priceSkill({ origin }: TestSite, name = 'price', changes: Changes = {}): Skill {
  const steps = [
    open(`${origin}/`),
    {
      id: 'enter',
      intent: 'Enter the product',
      action: 'fill',
      target: { label: 'Product' },
      value: '{{inputs.item}}',
    },
    {
      id: 'search',
      intent: 'Search',
      action: 'click',
      target: { role: 'button', name: 'Search' },
      expect: { url: '/search' },
    },
    read('price'),
  ];
  const contract = {
    goal: "Find a product's price",
    inputs: { item: { default: 'rope' } },
    output: outputOf('price'),
    samples: [{ name: 'rope', inputs: { item: 'rope' }, expect: { price: priceOf('rope') } }],
  };
  return skillOf(name, `${origin}/`, { ...contract, ...changes.contract }, { steps, ...changes.playbook });
}

/** The same task, with a route through the shop's API. */
export function apiSkill(site: TestSite, name: string, contract: object = {}): Skill {
  const fast = { kind: 'api', url: `${site.origin}/api/price?q={{inputs.item}}`, output: { price: { path: 'price' } } };
  return priceSkill(site, name, { contract, playbook: { fast } });
}

export function orderSkill({ origin }: TestSite, name = 'order', { readBack = false, sandbox = false } = {}): Skill {
  const steps = [
    open(`${origin}/checkout`),
    { id: 'enter', intent: 'Enter it', action: 'fill', target: { label: 'Reference' }, value: '{{inputs.reference}}' },
    {
      id: 'place',
      intent: 'Place the order',
      action: 'click',
      target: { role: 'button', name: 'Place order' },
      effect: 'place-order',
      expect: {
        text: 'Your order is placed',
        ...(readBack && { readBack: { url: '/orders', text: 'Order {{inputs.reference}} received' } }),
      },
    },
  ];
  const contract = {
    goal: 'Place an order',
    sandbox,
    inputs: { reference: { default: 'A-1' } },
    effects: { 'place-order': { risk: 'order' } },
    checks: [{ check: 'page', contains: 'Checkout', when: 'before-effect' }],
  };
  return skillOf(name, `${origin}/checkout`, contract, { steps });
}

/** The entry of belay.yaml, under the name `shop`, that `pointsSkill` logs in with. */
export function shopLogin({ origin }: TestSite): Site {
  const steps = [
    open(`${origin}/login`),
    {
      id: 'password',
      intent: 'Enter the password',
      action: 'fill',
      target: { label: 'Password' },
      value: '{{secrets.PASSWORD}}',
    },
    {
      id: 'submit',
      intent: 'Log in',
      action: 'click',
      target: { role: 'button', name: 'Log in' },
      expect: { url: '/account' },
    },
  ];
  const signs = { loggedIn: { role: 'link', name: 'Log out' }, rejected: { text: 'Wrong password' } };
  return Site.parse({ login: { steps, ...signs, secrets: { PASSWORD: {} } } });
}

export function pointsSkill(site: TestSite, name = 'points'): Skill {
  const url = `${site.origin}/account`;
  const samples = [{ name: 'mine', expect: { points: '120' } }];
  const contract = { goal: "Read the account's points", site: 'shop', output: outputOf('points'), samples };
  return { ...skillOf(name, url, contract, { steps: [open(url), read('points')] }), site: shopLogin(site) };
}
