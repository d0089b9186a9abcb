// What an evaluation does to a browser that production does not: pin it, cut it off, record it, or fail its requests.
import { setTimeout as delay } from 'node:timers/promises';
import { Origins } from '../browser/origins.js';
import { BrowserPool, type Lease } from '../browser/pool.js';
import type { Environment } from '../skill/playbook.js';
import type { Recorder } from './recording.js';
import { type Fault, matchesRequest } from './suite.js';

export interface Rig {
  environment: Environment;
  fault?: Fault;
  recorder?: Recorder;
  /** A HAR file that answers every request. */
  recording?: string;
}

/** Lends the contexts of another pool, rigged. Logins are saved by pool, so each of these starts with none. */
export class RiggedPool extends BrowserPool {
  faultsInjected = 0;

  constructor(
    private readonly inner: BrowserPool,
    private readonly rig: Rig,
  ) {
    super(inner.options);
  }

  override async acquire(): Promise<Lease> {
    const { environment, fault, recorder, recording } = this.rig;
    const lease = await this.inner.acquire(environment);
    try {
      recorder?.watch(lease);
      if (recording) await lease.context.routeFromHAR(recording, { notFound: 'abort' });
      if (fault) await this.inject(lease, fault);
    } catch (error) {
      lease.release();
      throw error;
    }
    // With no origin allowed, the context's proxy refuses whatever gets past the recording.
    return recording ? { ...lease, allow: () => lease.allow(new Origins([])) } : lease;
  }

  private async inject({ context }: Lease, fault: Fault): Promise<void> {
    await context.route(/^https?:/, async (route, request) => {
      const act = async (): Promise<void> => {
        const wanted = matchesRequest(fault.request, { method: request.method(), url: request.url() });
        if (!wanted || this.faultsInjected >= fault.times) return route.fallback();
        this.faultsInjected += 1;
        if (fault.kind === 'slow') return delay(fault.delay).then(() => route.fallback());
        if (fault.kind === 'error')
          return route.fulfill({ status: 503, contentType: 'text/plain', body: 'Service Unavailable' });
        if (fault.kind === 'lost-reply' && !this.rig.recording) await route.fetch({ maxRedirects: 0 });
        return route.abort('connectionreset');
      };
      // The run may end, and its context close, while a request is held.
      await act().catch(() => {});
    });
  }
}
