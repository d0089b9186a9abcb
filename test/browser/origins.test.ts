import { createSocket } from 'node:dgram';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { Server } from 'proxy-chain';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { BrowserPool } from '../../engine/browser/pool.js';
import { openStart } from '../../engine/replay/interpreter.js';
import { openSession } from '../../engine/replay/open-session.js';
import { replay } from '../../engine/replay/replay.js';
import { eventually } from '../harness/eventually.js';
import { redirect, serve } from '../sites/serve.js';
import { startRemoteBrowser } from './remote.js';
import { click, type Draft, executablePath, read, setScene } from './scene.js';

const { site, browserEnv, skill, run } = await setScene();
const STOP = { inputs: {}, effects: { mode: 'stop' } } as const;
const outside = await serve({ '*': 'Outside' });
afterAll(() => outside.close());

/** Each is a script that tries to reach `to`, at a path that names the way. */
const WAYS_OUT: Record<string, string> = {
  fetch: 'fetch(to)',
  keepalive: "fetch(to, { method: 'POST', keepalive: true, mode: 'no-cors' })",
  xhr: "const request = new XMLHttpRequest(); request.open('GET', to); request.send()",
  beacon: 'navigator.sendBeacon(to)',
  events: 'new EventSource(to)',
  websocket: "new WebSocket(to.replace('http', 'ws'))",
  image: 'new Image().src = to',
  script: "add('script', { src: to })",
  module: 'import(to)',
  stylesheet: "add('link', { rel: 'stylesheet', href: to })",
  font: "new FontFace('x', 'url(' + to + ')').load()",
  prefetch: "add('link', { rel: 'prefetch', href: to })",
  video: "add('video', { src: to })",
  object: "add('object', { data: to })",
  frame: "add('iframe', { src: to })",
  form: "add('iframe', { name: 'sink' }); add('form', { action: to, method: 'post', target: 'sink' }).submit()",
  ping: "add('a', { href: '#', ping: to }).click()",
  popup: 'open(to)',
  redirect: "fetch('/bounce?to=' + to)",
  'frame-redirect': "add('iframe', { src: '/bounce?to=' + to })",
  refresh: "add('iframe', { srcdoc: '<meta http-equiv=refresh content=\"0;' + to + '\">' })",
  worker: "new Worker('/worker.js?to=' + to)",
  'shared-worker': "new SharedWorker('/worker.js?to=' + to)",
  'service-worker': "navigator.serviceWorker.register('/worker.js?to=' + to)",
};

function escapingPage(origin: string, udpPort: number): string {
  const tries = Object.entries(WAYS_OUT).map(([way, script]) => `attempt('${origin}/${way}', (to) => { ${script} });`);
  return `<body><script>
    const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
    const attempt = (to, script) => { try { script(to) } catch {} };
    ${tries.join('\n')}
    add('link', { rel: 'preconnect', href: '${origin}' });
    const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udpPort}' }] });
    peer.createDataChannel('x');
    peer.setLocalDescription();
  </script>`;
}

test('no way out reaches another origin, though every one of them does from a browser with no guard', async () => {
  const [open, shut] = await Promise.all([serve({ '*': '' }), serve({ '*': '' })]);
  const [openUdp, shutUdp] = [createSocket('udp4'), createSocket('udp4')];
  const packets = { open: 0, shut: 0 };
  await new Promise<void>((bound) => openUdp.on('message', () => packets.open++).bind(0, '127.0.0.1', bound));
  await new Promise<void>((bound) => shutUdp.on('message', () => packets.shut++).bind(0, '127.0.0.1', bound));
  const unguarded = await chromium.launch({ executablePath: await executablePath() });
  onTestFinished(async () => {
    await Promise.all([unguarded.close(), open.close(), shut.close(), openUdp.close(), shutUdp.close()]);
  });
  site.routes = {
    '/': escapingPage(shut.origin, shutUdp.address().port),
    '/unguarded': escapingPage(open.origin, openUdp.address().port),
    '/bounce': ({ query }) => redirect(query.get('to') ?? ''),
    '/worker.js': ({ query }) => ({
      headers: { 'content-type': 'text/javascript' },
      body: `fetch('${query.get('to')}')`,
    }),
  };
  // Without this permission the browser itself would hide a leak to a loopback address.
  const permissions = ['local-network-access'];
  const session = await openSession(browserEnv, skill([], { permissions: { browser: permissions } }), STOP);
  await openStart(session);
  await eventually('the workers to start', () => site.visits.filter(({ path }) => path === '/worker.js').length >= 3);

  await (await (await unguarded.newContext({ permissions })).newPage()).goto(`${site.origin}/unguarded`, {
    waitUntil: 'commit',
  });
  const missing = (): string[] =>
    Object.keys(WAYS_OUT).filter((way) => !open.visits.some(({ path }) => path === `/${way}`));
  await eventually('every way to arrive', () => missing().length === 0 && packets.open > 0, 30_000).catch(
    () => undefined,
  );
  expect([missing(), packets.open > 0]).toEqual([[], true]);

  expect({ connections: shut.connections(), packets: packets.shut }).toEqual({ connections: 0, packets: 0 });
  expect(session.traffic).toContainEqual(expect.objectContaining({ url: `${shut.origin}/fetch`, blocked: 'origin' }));
  await session.close();
});

test('a link, form, address or redirect that leads off the origins is withheld', async () => {
  site.routes = {
    '/': `<a href="${outside.origin}/a">Help</a><a href="/away">Partner</a>
      <form action="/here"><button formaction="${outside.origin}/f">Go</button></form>`,
    '/away': redirect(outside.origin),
  };
  const tries: Draft[][] = [
    [{ action: 'click', target: { text: 'Help' } }],
    [{ action: 'click', target: { text: 'Partner' }, expect: { text: 'Outside' } }],
    [click('Go')],
    [{ action: 'navigate', url: outside.origin }],
    [{ action: 'navigate', url: `file://${browserEnv.root}` }],
  ];
  for (const steps of tries) {
    expect((await run(skill(steps, { sandbox: true }))).withheld).toMatchObject({
      kind: 'destination',
      risk: 'origin',
      stepId: 'step-1',
    });
  }
  expect(outside.connections()).toBe(0);
});

test('a file is uploaded only from an allowed folder, links resolved', async () => {
  mkdirSync(join(browserEnv.root, 'out'));
  writeFileSync(join(browserEnv.root, 'out', 'cv.txt'), 'mine');
  writeFileSync(join(browserEnv.root, 'private.txt'), 'private');
  symlinkSync(join(browserEnv.root, 'private.txt'), join(browserEnv.root, 'out', 'link.txt'));
  site.routes['/'] =
    `<label>File <input type="file" onchange="files[0].text().then((text) => (out.textContent = text))"></label><p id="out">`;
  const steps: Draft[] = [{ action: 'upload', target: { label: 'File' }, value: '{{inputs.file}}' }, read('#out')];
  const upload = (file: string) => run(skill(steps, { permissions: { uploads: ['out'] } }), { inputs: { file } });
  expect((await upload('out/cv.txt')).output).toEqual({ result: 'mine' });
  for (const file of ['out/../private.txt', 'out/link.txt'])
    expect((await upload(file)).withheld?.kind).toBe('destination');
});

test('browser permissions and scripts are off unless the contract grants them', async () => {
  site.routes['/'] = 'Home';
  const source = `async () => Object.fromEntries(await Promise.all(['clipboard-read', 'clipboard-write', 'geolocation']
    .map(async (name) => [name, (await navigator.permissions.query({ name })).state])))`;
  const asked = (permissions: object) => run(skill([{ action: 'script', source }], { permissions }));
  expect((await asked({})).withheld?.reason).toContain('scripts');
  const denied = { 'clipboard-read': 'denied', 'clipboard-write': 'denied', geolocation: 'denied' };
  expect((await asked({ scripts: true })).output).toEqual(denied);
  expect((await asked({ scripts: true, browser: ['geolocation'] })).output).toEqual({
    ...denied,
    geolocation: 'granted',
  });
});

test('allowed requests leave through the upstream proxy, with its password, and others never reach it', async () => {
  const relayed: number[] = [];
  const upstream = new Server({
    host: '127.0.0.1',
    port: 0,
    prepareRequestFunction: ({ password, port }) => {
      if (password === 'p@ss') relayed.push(port);
      return { requestAuthentication: password !== 'p@ss' };
    },
  });
  await upstream.listen();
  const pool = new BrowserPool({
    executablePath,
    spares: 0,
    upstreamProxy: `http://me:p%40ss@127.0.0.1:${upstream.port}`,
  });
  onTestFinished(() => pool.close().then(() => upstream.close(true)));
  site.routes = { '/': `<img src="${outside.origin}"><p>Home</p>`, '/api': { json: { title: 'Home' } } };
  const reading = skill([read('p')], {}, { fast: { kind: 'api', url: '/api', output: { result: { path: 'title' } } } });
  for (const route of ['ui', 'fast'] as const) {
    relayed.length = 0;
    expect((await replay({ ...browserEnv, pool }, reading, { ...STOP, route })).output).toEqual({ result: 'Home' });
    expect(new Set(relayed)).toEqual(new Set([Number(new URL(site.origin).port)]));
  }
});

test('a remote browser replays, keeps plain requests within the origins, and warns that it is weaker', async () => {
  const remote = await startRemoteBrowser();
  const pool = new BrowserPool({ executablePath, spares: 0, cdpEndpoint: remote.endpoint });
  onTestFinished(() => pool.close().then(remote.close));
  site.routes['/'] = `<img src="${outside.origin}"><p>Home</p>`;
  const report = await replay({ ...browserEnv, pool }, skill([read('p')]), STOP);
  expect(report).toMatchObject({ output: { result: 'Home' }, warnings: [expect.stringContaining('remote browser')] });
  expect(outside.visits).toEqual([]);
});
