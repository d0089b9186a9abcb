// How Belay's cost grows with the page, as ratios within one run. Exits non-zero if it grows faster than the page.
// Usage: npm run bench:growth
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { countOf } from '../../dist/engine/browser/locate.js';
import { BrowserPool } from '../../dist/engine/browser/pool.js';
import { openStart } from '../../dist/engine/replay/interpreter.js';
import { openSession } from '../../dist/engine/replay/open-session.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { Contract } from '../../dist/engine/skill/contract.js';
import { Playbook } from '../../dist/engine/skill/playbook.js';
import { takeAnchors } from '../../dist/engine/verify/take-anchors.js';
import { findBrowser } from '../../dist/worker/find-browser.js';

const SIZES = [500, 5000];
const ROUNDS = 3;
/** Linear work on ten times the page costs ten times as much, and quadratic work a hundred. The rest is for noise. */
const MOST_GROWTH = 20;

const many = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('');
const TOTAL = '<p><span>Total</span> <b id=total>42</b></p>';
const PAGES = {
  table: (rows) =>
    `<h1>Orders</h1><button onclick="total.textContent = 43">Refresh</button>${TOTAL}
    <table><thead><tr><th>Order<th>Customer<th>Sum<th><tbody>
    ${many(rows, (n) => `<tr><td><a href=/o/${n}>A-${n}</a><td>Customer ${n}<td>${n * 7}.50<td><button>Open</button>`)}</table>`,
  flat: (rows) => `${many(rows, (n) => `<span>Part ${n}</span><b>${n}</b><i></i><br>`)}${TOTAL}`,
  cards: (rows) => `${many(rows, (n) => `<div class=card><h3>Part ${n}</h3><b>${n}</b><i>left</i></div>`)}${TOTAL}`,
};
const server = createServer(({ url }, response) => {
  const [, kind, rows] = url.split('/');
  response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>${PAGES[kind]?.(Number(rows)) ?? ''}`);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;
const pool = new BrowserPool({ executablePath: await findBrowser({ env: process.env }) });
const browserEnv = { pool, env: {}, root: tmpdir() };
const options = { inputs: {}, effects: { mode: 'stop' } };

function skillOf(path, ...steps) {
  const url = origin + path;
  const all = [{ action: 'navigate', url }, ...steps].map((step, at) => ({ id: `s${at}`, intent: 'Go on', ...step }));
  return {
    name: 'growth',
    contract: Contract.parse({ version: 1, goal: 'Measure', url, origins: [origin] }),
    playbook: Playbook.parse({ version: 1, steps: all }),
    anchors: { version: 1, steps: {} },
    strategy: '',
  };
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const extract = (field) => ({ action: 'extract', fields: { value: field } });
const anchoring = (path, ...steps) =>
  timed(async () => {
    const anchors = await takeAnchors(browserEnv, skillOf(path, ...steps));
    if (typeof anchors === 'string') throw new Error(anchors);
  });

async function finding(path, target) {
  const session = await openSession(browserEnv, skillOf(path), options);
  try {
    await openStart(session);
    return await timed(async () => {
      if ((await countOf(session.page, target, false)) !== 1) throw new Error(`Not found on ${path}.`);
    });
  } finally {
    await session.close();
  }
}

const refresh = { action: 'click', target: { role: 'button', name: 'Refresh' } };
const total = extract({ target: { css: '#total' } });
const JOBS = {
  'Anchors on a table': (rows) => anchoring(`/table/${rows}`, refresh, total),
  'Anchors among cards': (rows) => anchoring(`/cards/${rows}`, total),
  '`beside` on a table': (rows) => finding(`/table/${rows}`, { beside: 'Total' }),
  '`beside` among siblings': (rows) => finding(`/flat/${rows}`, { beside: 'Total' }),
  'Reading a table': (rows) =>
    timed(async () => {
      const skill = skillOf(`/table/${rows}`, extract({ target: { css: 'table' }, table: true }));
      if ((await replay(browserEnv, skill, options)).output.value?.length !== rows)
        throw new Error('Rows are missing.');
    }),
};

try {
  console.log(`| Job | ${SIZES.map((rows) => `${rows} rows`).join(' | ')} | Growth |\n|---|---|---|---|`);
  for (const [name, job] of Object.entries(JOBS)) {
    // The best of a few rounds, taken in turn, is the one that other work on the machine touched least.
    const best = SIZES.map(() => Number.POSITIVE_INFINITY);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [at, rows] of SIZES.entries()) best[at] = Math.min(best[at], await job(rows));
    }
    const growth = best[1] / best[0];
    if (growth > MOST_GROWTH) process.exitCode = 1;
    console.log(`| ${name} | ${best.map((ms) => `${Math.round(ms)} ms`).join(' | ')} | ${growth.toFixed(1)}× |`);
  }
} finally {
  await pool.close();
  server.close();
}
