// Tells people what needs them, once, and tells them again when it is over.

import { randomUUID } from 'node:crypto';
import ms from 'ms';
import { messageOf, SetupError } from '../errors.js';
import type { Store } from '../store/store.js';
import { type Alert, type Announcement, type Notice, slackMessage } from './notice.js';

export type { Alert, Announcement };

/** Addresses. Each may come from BELAY_ALERT_WEBHOOK, BELAY_ALERT_SLACK or BELAY_ALERT_HEARTBEAT instead. */
export interface AlertSettings {
  webhook?: string;
  slack?: string;
  heartbeat?: string;
}

type Channel = keyof AlertSettings;

/** An alert that has been raised and has not recovered. */
interface Episode {
  id: string;
  title: string;
  url?: string;
}

const POST_WAIT_MS = 10_000;
const SENT_MEMORY_MS = ms('90d');

/**
 * A notice counts as sent only once its channel has accepted it, and a failure throws so that the caller retries.
 * A crash just after a post therefore repeats it, with the same `id`, and never loses it.
 */
export class Alerts {
  constructor(
    private readonly store: Pick<Store, 'flags' | 'leases'>,
    private readonly settings: AlertSettings = {},
    private readonly env: NodeJS.ProcessEnv = process.env,
  ) {}

  /** Sends an alert, unless its key has been raised and has not recovered since. */
  async raise(alert: Alert): Promise<void> {
    const fresh: Episode = { id: randomUUID(), title: alert.title, url: alert.url };
    await this.store.flags.claim(`alerts/open/${alert.key}`, fresh);
    const episode = await this.store.flags.get<Episode>(`alerts/open/${alert.key}`);
    if (episode) await this.send({ ...alert, event: 'alert', id: episode.id });
  }

  /** Sends a recovery notice, if this key was raised. */
  async recover(key: string, text: string): Promise<void> {
    const episode = await this.store.flags.get<Episode>(`alerts/open/${key}`);
    if (!episode) return;
    await this.send({ ...episode, event: 'recovery', id: `${episode.id}/recovery`, key, text });
    await this.store.flags.delete(`alerts/open/${key}`);
  }

  /** Sends news that has no recovery, such as a finished learning loop, once for its key. */
  announce(announcement: Announcement): Promise<void> {
    return this.send({ ...announcement, event: 'announcement', id: announcement.key });
  }

  /** Tells an outside monitor that Belay is alive, so that its silence can raise an alarm. */
  async heartbeat(): Promise<void> {
    if (this.addressOf('heartbeat')) await this.call('heartbeat', { method: 'GET' });
  }

  /** For `belay doctor`: the channels that are set up. It sends nothing, and throws if an address is unusable. */
  check(): string[] {
    return (['webhook', 'slack', 'heartbeat'] as const).filter((channel) => this.addressOf(channel));
  }

  private async send(notice: Notice): Promise<void> {
    const results = await Promise.allSettled([
      this.deliver('webhook', notice.id, { ...notice, at: new Date().toISOString() }),
      this.deliver('slack', notice.id, slackMessage(notice)),
    ]);
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  private async deliver(channel: Channel, id: string, message: unknown): Promise<void> {
    if (!this.addressOf(channel)) return;
    const { flags, leases } = this.store;
    const [name, holder] = [`alerts/sent/${channel}/${id}`, randomUUID()];
    // Waiting, not leaving: the worker that holds the lease may fail or die before its post is accepted.
    while (!(await flags.get(name))) {
      if (!(await leases.acquire(name, holder, { ttlMs: POST_WAIT_MS * 1.5 }))) {
        await new Promise((done) => setTimeout(done, 200));
        continue;
      }
      try {
        if (await flags.get(name)) return;
        await this.call(channel, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(message),
        });
        await flags.set(name, true, { ttlMs: SENT_MEMORY_MS });
      } finally {
        await leases.release(name, holder);
      }
    }
  }

  /** A webhook's path is its password, so errors name only its host. */
  private async call(channel: Channel, request: RequestInit): Promise<void> {
    const address = this.addressOf(channel) as URL;
    const where = `The ${channel} address at ${address.host}`;
    const response = await fetch(address, {
      ...request,
      redirect: 'manual',
      signal: AbortSignal.timeout(POST_WAIT_MS),
    }).catch((error: Error) => {
      throw new Error(`${where} cannot be reached: ${messageOf(error.cause ?? error)}`);
    });
    await response.body?.cancel();
    if (response.ok) return;
    const answer = `${where} answered ${response.status}.`;
    if (response.status >= 500 || [408, 429].includes(response.status)) throw new Error(answer);
    throw new SetupError(answer, remedyFor(channel));
  }

  private addressOf(channel: Channel): URL | undefined {
    const text = this.env[variableOf(channel)] || this.settings[channel];
    if (!text) return undefined;
    const address = /^https?:\/\//.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    if (address && !address.username && !address.password) return address;
    throw new SetupError(
      `The ${channel} address must start with http:// or https://, with no user or password.`,
      remedyFor(channel),
    );
  }
}

const variableOf = (channel: Channel): string => `BELAY_ALERT_${channel.toUpperCase()}`;
const remedyFor = (channel: Channel): string => `Correct ${variableOf(channel)}, or alerts.${channel} in belay.yaml.`;
