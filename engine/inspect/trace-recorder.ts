// Records one session with Playwright's tracing, with each step as a group.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Session } from '../replay/session.js';
import type { Secrets } from '../secrets/secrets.js';
import type { Step } from '../skill/playbook.js';
import { maskedTrace } from './trace-archive.js';
import { SNAPSHOT_CALLS } from './trace-events.js';

export class TraceRecorder {
  /** For each step that began, why it failed. */
  private readonly errors: (string | undefined)[] = [];

  private constructor(private readonly session: Session) {}

  /** With no screencast, since its frames cannot be masked. */
  static async start(session: Session): Promise<TraceRecorder> {
    await session.context.tracing.start({ title: session.skill.name, snapshots: true, screenshots: false });
    return new TraceRecorder(session);
  }

  async beginStep({ id, intent }: Step): Promise<void> {
    this.errors.push(undefined);
    await this.session.context.tracing.group(`${id}: ${intent}`);
    await this.session.page.evaluate(SNAPSHOT_CALLS.before);
  }

  async endStep(error: string | undefined): Promise<void> {
    this.errors[this.errors.length - 1] = error;
    await this.session.page.evaluate(SNAPSHOT_CALLS.after).catch(() => undefined);
    await this.session.context.tracing.groupEnd();
  }

  /** Playwright hands a trace over only as a file. That goes in a private folder, and is removed once it is read. */
  async stop(secrets: Secrets): Promise<() => Uint8Array> {
    const folder = await mkdtemp(join(tmpdir(), 'belay-trace-'));
    try {
      const path = join(folder, 'unmasked.zip');
      await this.session.context.tracing.stop({ path });
      const unmasked = await readFile(path);
      return () => maskedTrace(unmasked, (text) => secrets.mask(text), this.errors);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
