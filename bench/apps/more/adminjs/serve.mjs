// AdminJS over the tables of a JSON file. Usage: node serve.mjs INSTALL_FOLDER DATABASE PORT PASSWORD
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [dir, database, port, password] = process.argv.slice(2);
const require = createRequire(join(dir, 'package.json'));

/** The old release is CommonJS and the new one is ES modules. */
function load(name) {
  const home = join(dir, 'node_modules', name);
  const { type, main, exports } = JSON.parse(readFileSync(join(home, 'package.json'), 'utf8'));
  return type === 'module' ? import(pathToFileURL(join(home, exports?.['.']?.import ?? main))) : require(name);
}
const { default: AdminJS, BaseProperty, BaseResource } = await load('adminjs');
const { buildAuthenticatedRouter } = await load('@adminjs/express');

const read = () => JSON.parse(readFileSync(database, 'utf8'));

class Table extends BaseResource {
  constructor(name) {
    super();
    this.table = name;
    this.columns = Object.keys(read()[name][0]);
  }
  databaseName() {
    return 'Library';
  }
  id() {
    return this.table;
  }
  properties() {
    return this.columns.map((path, position) => new BaseProperty({ path, position, isId: path === 'id' }));
  }
  property(path) {
    return this.properties().find((property) => property.path() === path) ?? null;
  }
  rows(filter) {
    const wanted = Object.values(filter?.filters ?? {});
    return read()[this.table].filter((row) =>
      wanted.every(({ path, value }) => String(row[path]).toLowerCase().includes(String(value).toLowerCase())),
    );
  }
  save(rows) {
    writeFileSync(`${database}.new`, JSON.stringify({ ...read(), [this.table]: rows }));
    renameSync(`${database}.new`, database);
  }
  row(id, params) {
    return { ...Object.fromEntries(this.columns.map((column) => [column, params[column] ?? ''])), id };
  }
  async count(filter) {
    return this.rows(filter).length;
  }
  async find(filter, { limit = 10, offset = 0, sort: { sortBy = 'id', direction } = {} }) {
    const rows = this.rows(filter).sort((a, b) => a[sortBy].localeCompare(b[sortBy], 'en', { numeric: true }));
    if (direction === 'desc') rows.reverse();
    return rows.slice(offset, offset + limit).map((row) => this.build(row));
  }
  async findOne(id) {
    return (await this.findMany([id]))[0] ?? null;
  }
  async findMany(ids) {
    return this.rows()
      .filter(({ id }) => ids.includes(id))
      .map((row) => this.build(row));
  }
  async create(params) {
    const rows = this.rows();
    const row = this.row(String(Math.max(0, ...rows.map(({ id }) => Number(id))) + 1), params);
    this.save([...rows, row]);
    return row;
  }
  async update(id, params) {
    const rows = this.rows().map((row) => (row.id === id ? this.row(id, { ...row, ...params }) : row));
    this.save(rows);
    return rows.find((row) => row.id === id);
  }
  async delete(id) {
    this.save(this.rows().filter((row) => row.id !== id));
  }
}

const admin = new AdminJS({
  resources: Object.keys(read()).map((name) => ({ resource: new Table(name), options: { sort: { sortBy: 'id' } } })),
  branding: { companyName: 'Town library' },
});
const app = require('express')();
// The pages link to a web font, and the corpus stays on loopback.
app.use((_request, response, next) => {
  const send = response.send.bind(response);
  response.send = (body) => send(typeof body === 'string' ? body.replace(/<link [^>]*href="https:[^>]*>/g, '') : body);
  next();
});
// There are no custom components, so nothing needs bundling at each start.
app.get('/admin/frontend/assets/components.bundle.js', (_request, response) =>
  response.type('js').send('AdminJS.UserComponents = {};'),
);
const auth = {
  authenticate: async (email, typed) => (email === 'desk@example.com' && typed === password ? { email } : null),
  cookiePassword: 'a key for this corpus only',
};
app.use('/admin', buildAuthenticatedRouter(admin, auth, null, { resave: false, saveUninitialized: false }));
app.listen(Number(port), '127.0.0.1');
