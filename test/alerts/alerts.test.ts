import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type Alert, Alerts } from '../../engine/alerts/alerts.js';
import { openStore } from '../../engine/store/store.js';

const outage: Alert = {
  key: 'outage/ship',
  title: 'ship is down',
  cause: 'It answers 503',
  impact: '200 skills wait',
  next: 'Belay probes it',
  url: 'https://belay.example/i/1',
};

async function setUp() {
  const received: Record<string, Record<string, unknown>[]> = { '/hook': [], '/slack/T0KEN': [], '/alive': [] };
  const refusing = new Map<string, number>();
  const server = createServer(async (request, response) => {
    const [path, body] = [request.url ?? '', await text(request)];
    if (!refusing.has(path)) received[path]?.push(JSON.parse(body || '{}'));
    response.writeHead(refusing.get(path) ?? 200).end();
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stateDir = await mkdtemp(join(tmpdir(), 'belay-alerts-'));
  const store = await openStore({ stateDir });
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await store.close();
    await rm(stateDir, { recursive: true });
  });
  const worker = () =>
    new Alerts(
      store,
      { webhook: `${origin}/hook`, heartbeat: `${origin}/alive` },
      { BELAY_ALERT_SLACK: `${origin}/slack/T0KEN` },
    );
  return {
    store,
    worker,
    refusing,
    hook: received['/hook'],
    slack: received['/slack/T0KEN'],
    alive: received['/alive'],
  };
}

describe('alerts', () => {
  it('sends one alert and one recovery however many workers report, and alerts again for a new episode', async () => {
    const { worker, hook, slack } = await setUp();
    await worker().recover(outage.key, 'Nothing was raised');
    await Promise.all(Array.from({ length: 20 }, () => worker().raise(outage)));
    await Promise.all(Array.from({ length: 5 }, () => worker().recover(outage.key, 'It answers again')));
    await worker().raise(outage);
    expect(hook).toMatchObject([
      { event: 'alert', ...outage },
      { event: 'recovery', key: outage.key, text: 'It answers again' },
      { event: 'alert' },
    ]);
    expect(slack?.map((message) => message.text)).toEqual(['ship is down', 'Recovered: ship is down', 'ship is down']);
  });

  it('repeats a notice only to the channel that did not take it', async () => {
    const { worker, refusing, hook, slack } = await setUp();
    refusing.set('/slack/T0KEN', 503);
    await expect(worker().raise(outage)).rejects.toThrow(/slack address .* answered 503/);
    refusing.clear();
    await worker().raise(outage);
    expect([hook?.length, slack?.length]).toEqual([1, 1]);
  });

  it('announces a finished learning loop once, and sends heartbeats', async () => {
    const { worker, hook, alive } = await setUp();
    for (const _ of [1, 2]) {
      await worker().announce({ key: 'learn/quote/1', title: 'quote is learned', text: 'It passed on iteration 3' });
      await worker().heartbeat();
    }
    expect(hook).toMatchObject([{ event: 'announcement', title: 'quote is learned' }]);
    expect(alive).toHaveLength(2);
  });

  it("lets no page's words mention a channel, and keeps within Slack's limits", async () => {
    const { worker, slack } = await setUp();
    await worker().raise({ ...outage, title: `<!channel> ${'t'.repeat(200)}`, cause: `<!here> ${'c'.repeat(4000)}` });
    const [{ text: fallback, blocks }] = slack as [
      { text: string; blocks: { text: { type: string; text: string } }[] },
    ];
    expect(fallback).not.toContain('<');
    expect(blocks.filter((block) => block.text.type !== 'plain_text').map((block) => block.text.text)).toEqual([
      `<${outage.url}>`,
    ]);
    expect(blocks.map((block, index) => block.text.text.length <= (index === 0 ? 150 : 3000))).not.toContain(false);
  });

  it('names a bad address with the remedy, and never prints its path', async () => {
    const { store, worker, refusing } = await setUp();
    expect(worker().check()).toEqual(['webhook', 'slack', 'heartbeat']);
    refusing.set('/slack/T0KEN', 404);
    const error = await worker().raise(outage).catch(String);
    expect(error).toMatch(/SetupError.*404.*BELAY_ALERT_SLACK/);
    expect(error).not.toContain('T0KEN');
    expect(() => new Alerts(store, { webhook: 'hooks.example/x' }, {}).check()).toThrow(/must start with http/);
  });
});
