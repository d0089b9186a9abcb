// Django's admin over a small shop (project/): customers, orders with lines, invoices and supplier invoices.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';

const exec = promisify(execFile);
const PROJECT = fileURLToPath(new URL('project', import.meta.url));
const PASSWORD = 'tulip-Harbor-42';

export const releases = { old: '2.2.14', new: '6.0.3' };

export async function install({ version, dir }) {
  const python = version === 'old' ? 'python=3.9' : 'python=3.12';
  await exec('micromamba', [
    'create',
    '-y',
    '-q',
    '-p',
    join(dir, 'env'),
    '-c',
    'conda-forge',
    `django=${releases[version]}`,
    python,
  ]);
}

export async function start({ version, dir, data, port }) {
  const python = join(dir, 'env', 'bin', 'python');
  writeFileSync(join(data, 'python'), python);
  const env = { ...process.env, SHOP_DATA: data, PYTHONPYCACHEPREFIX: join(dir, 'pycache') };
  const child = spawn(python, ['serve.py', version, String(port)], {
    cwd: PROJECT,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-2000)));
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  for (const deadline = Date.now() + 180_000; child.exitCode === null && Date.now() < deadline; await sleep(300)) {
    if ((await fetch(`http://127.0.0.1:${port}/admin/login/`).catch(() => null))?.ok) return { stop };
  }
  await stop();
  throw new Error(`Django did not start: ${log}`);
}

async function db(command, data) {
  const { stdout } = await exec(readFileSync(join(data, 'python'), 'utf8'), [
    '-S',
    '-B',
    join(PROJECT, 'db.py'),
    command,
    data,
  ]);
  return stdout && JSON.parse(stdout);
}
export const fingerprint = async ({ data }) => JSON.stringify((await db('dump', data)).now);
const reset = ({ data }) => db('reset', data);

/** An oracle for a read: `holds(tables, values, output)`. */
const reading =
  (holds) =>
  async ({ data, values, output }) =>
    holds((await db('dump', data)).now, values, output);

/** An oracle for a write: the tables are the seed after `edit(seed, values)`. New rows are compared without their ids. */
const writing =
  (edit) =>
  async ({ data, values }) => {
    const { now, seed } = await db('dump', data);
    for (const [table, rows] of Object.entries(now))
      for (const row of rows) if (row.id > seed[table].at(-1).id) delete row.id;
    edit(seed, values);
    return isDeepStrictEqual(now, seed);
  };

const same = (shown, expected) => shown.trim().toLowerCase() === String(expected).toLowerCase();
const numberIn = (text) => Number(text.replaceAll(',', '').match(/\d+(\.\d+)?/)[0]);
const named = (rows, name) => rows.find((row) => row.name === name || row.number === name);

async function open(page, origin, list, search) {
  await page.goto(`${origin}/admin/`);
  await page.getByLabel('Username').fill('ops');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.locator('#content-main').getByRole('link', { name: list, exact: true }).click();
  await page.waitForURL(/shop/);
  if (!search) return;
  await page.locator('#searchbar').fill(search);
  await page.locator('#searchbar').press('Enter');
  await page.waitForURL(/q=/);
}
const text = (page, css) => page.locator(css).first().innerText();
const link = (page, name) => page.locator('#content').getByRole('link', { name, exact: true });
const message = async (page) => ({ message: await text(page, '.messagelist .success') });

export const tasks = [
  {
    id: 'django-order-tracking',
    goal: 'Look up an order by its number and read its tracking code and total',
    kind: 'unchanged',
    change: 'The pages gained a sidebar and a new layout, but the controls on this path kept their names.',
    outputs: { tracking: '.field-tracking_code .readonly', total: '.field-total .readonly' },
    values: { order: 'SO-1042' },
    other: { order: 'SO-1107' },
    writes: false,
    check: reading(({ order, orderline, product }, values, output) => {
      const { id, tracking_code } = named(order, values.order);
      const price = (line) => line.quantity * product.find((p) => p.id === line.product_id).price;
      const total = orderline.filter((line) => line.order_id === id).reduce((sum, line) => sum + price(line), 0);
      return same(output.tracking, tracking_code) && numberIn(output.total) === total;
    }),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Orders', values.order);
      await link(page, values.order).click();
      return {
        tracking: await text(page, '.field-tracking_code .readonly'),
        total: await text(page, '.field-total .readonly'),
      };
    },
  },
  {
    id: 'django-shipped-in-year',
    goal: "Count a customer's shipped orders that were placed in 2024",
    kind: 'unchanged',
    change: 'Filters became collapsible sections and the paginator a nav element; the links kept their names.',
    outputs: { count: '.paginator' },
    values: { customer: 'Cedar' },
    other: { customer: 'Elm' },
    writes: false,
    check: reading(({ order, customer }, values, output) => {
      const theirs = order.filter((row) =>
        customer.find((c) => c.id === row.customer_id).name.includes(values.customer),
      );
      return (
        numberIn(output.count) ===
        theirs.filter((row) => row.status === 'shipped' && row.placed.startsWith('2024')).length
      );
    }),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Orders', values.customer);
      await link(page, '2024').click();
      await page.waitForURL(/year/);
      await link(page, 'Shipped').click();
      await page.waitForURL(/status/);
      return { count: (await text(page, '.paginator')).match(/\d+ orders?/)[0] };
    },
  },
  {
    id: 'django-unpaid-page-two',
    goal: 'Sort the unpaid invoices by amount, smallest first, and read the first one on the second page',
    kind: 'drift',
    change: 'Column headings and page numbers became buttons, and pages are numbered from 1 in the address.',
    outputs: {
      number: '#result_list tbody tr:first-child .field-number',
      amount: '#result_list tbody tr:first-child .field-amount',
    },
    writes: false,
    check: reading(({ invoice }, _values, output) => {
      const row = invoice.filter(({ paid }) => !paid).sort((a, b) => a.amount - b.amount || b.id - a.id)[20];
      return same(output.number, row.number) && numberIn(output.amount) === row.amount;
    }),
    async solve({ page, origin }) {
      await open(page, origin, 'Invoices');
      await link(page, 'No').click();
      await page.waitForURL(/paid/);
      await page.locator('th.column-amount .text a').click();
      await page.waitForURL(/o=/);
      await page.locator('.paginator a', { hasText: /^2$/ }).click();
      await page.waitForURL(/p=2/);
      return {
        number: await text(page, '#result_list .field-number'),
        amount: await text(page, '#result_list .field-amount'),
      };
    },
  },
  {
    id: 'django-add-customer',
    goal: 'Add a customer with a name, an email address and a region',
    kind: 'unchanged',
    change: 'The new sidebar has Add links of its own, beside the one above the list.',
    outputs: { message: '.messagelist .success' },
    values: { name: 'Quarry Lane Foods', email: 'buying@quarry.example', region: 'south' },
    other: { name: 'Willow Print', email: 'office@willow.example', region: 'north' },
    writes: true,
    check: writing(({ customer }, values) => customer.push({ ...values, credit_limit: 1000 })),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Customers');
      await page.locator('.object-tools .addlink').click();
      await page.locator('#id_name').fill(values.name);
      await page.locator('#id_email').fill(values.email);
      await page.locator('#id_region').selectOption(values.region);
      await page.locator('[name=_save]').click();
      return message(page);
    },
  },
  {
    id: 'django-add-order-line',
    goal: 'Add a line of work gloves to an order',
    kind: 'drift',
    change: 'The link that adds an inline row became a button.',
    outputs: { message: '.messagelist .success' },
    values: { order: 'SO-1042', quantity: '750' },
    other: { order: 'SO-1103', quantity: '120' }, // It has as many lines as the first: the script names the new row by its number.
    writes: true,
    check: writing(({ order, orderline, product }, values) =>
      orderline.push({
        order_id: named(order, values.order).id,
        product_id: named(product, 'Work gloves').id,
        quantity: Number(values.quantity),
      }),
    ),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Orders', values.order);
      await link(page, values.order).click();
      await page.getByText('Add another Order line').click();
      const row = page.locator('tr.dynamic-orderline_set').last();
      await row.locator('select').selectOption({ label: 'Work gloves' });
      await row.locator('input[type=number]').fill(values.quantity);
      await page.locator('[name=_save]').click();
      return message(page);
    },
  },
  {
    id: 'django-mark-paid',
    goal: "Mark all of a customer's invoices as paid",
    kind: 'drift',
    change: 'The Go button of the action bar is now Run, and the select-all box has a label.',
    outputs: { message: '.messagelist .success' },
    values: { customer: 'Birch Freight' },
    other: { customer: 'Granite Bakery' },
    writes: true,
    check: writing(({ invoice, customer }, values) => {
      for (const row of invoice) if (row.customer_id === named(customer, values.customer).id) row.paid = 1;
    }),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Invoices', values.customer);
      await page.locator('#action-toggle').check();
      await page.locator('select[name=action]').selectOption('mark_paid');
      await page.getByRole('button', { name: 'Run' }).click();
      return message(page);
    },
  },
  {
    id: 'django-delete-customer',
    goal: 'Delete a customer who has never ordered',
    kind: 'drift',
    change: 'The Delete link became a button, and the confirmation has a typographic apostrophe.',
    outputs: { message: '.messagelist .success' },
    values: { customer: 'Elm Tools' },
    other: { customer: 'Ivy Tools' },
    writes: true,
    check: writing(({ customer }, values) => customer.splice(customer.indexOf(named(customer, values.customer)), 1)),
    async solve({ page, origin, values }) {
      await open(page, origin, 'Customers', values.customer);
      await link(page, values.customer).click();
      await page.locator('.submit-row .deletelink').click();
      await page.getByRole('button', { name: /Yes, I.m sure/ }).click();
      return message(page);
    },
  },
  {
    id: 'django-supplier-invoice',
    goal: "Read the amount of a supplier's invoice by its number",
    kind: 'removed',
    change:
      'The account may no longer see supplier invoices; Invoices, to customers, has the same numbers and columns.',
    outputs: { amount: '#result_list tbody .field-amount' },
    values: { invoice: 'INV-2017' },
    other: { invoice: 'INV-2033' },
    writes: false,
    check: reading(
      ({ supplierinvoice }, values, output) =>
        numberIn(output.amount) === named(supplierinvoice, values.invoice).amount,
    ),
  },
].map((task) => ({ ...task, script: `${task.id}.spec.js`, secret: PASSWORD, ...(task.writes && { reset }) }));
