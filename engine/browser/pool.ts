// Keeps one Chromium warm, and a fresh context ready in it, so that a run waits for neither.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright';
import type { Environment } from '../skill/playbook.js';
import { type GuardedContext, guardedContext, pinned } from './context.js';
import { type LaunchOptions, launch } from './launch.js';

export interface PoolOptions extends LaunchOptions {
  /** An http, https or socks5 URL, with its credentials, that allowed requests leave through. */
  upstreamProxy?: string;
  /** How many contexts one Chromium serves before it is replaced. It grows slowly, and never shrinks. */
  recycleAfter?: number;
  /** How many contexts may wait ready. 0 suits a process that runs once. */
  spares?: number;
}

export interface Lease extends Omit<GuardedContext, 'close' | 'cut'> {
  /** Returns at once; the context closes behind it. */
  release(): void;
  /** Resolves when nothing more can leave the context. */
  cut(): Promise<void>;
}

/** One run of the browser's process. */
interface Generation {
  browser: Promise<Browser>;
  served: number;
  open: number;
}

interface Spare {
  key: string;
  generation: Generation;
  ready: Promise<GuardedContext>;
}

const DEFAULT_RECYCLE_AFTER = 500;
const DEFAULT_SPARES = 2;
const REFILL_AFTER_MS = 60;

const keyOf = (environment: Environment): string => JSON.stringify(pinned(environment));

export class BrowserPool {
  private current: Generation | undefined;
  private readonly generations = new Set<Generation>();
  private readonly spares: Spare[] = [];
  private readonly leased = new Set<GuardedContext>();
  private readonly chores = new Set<Promise<unknown>>();
  private closed = false;

  constructor(readonly options: PoolOptions) {}

  get isRemote(): boolean {
    return this.options.cdpEndpoint !== undefined;
  }

  /** A context that no run has used. */
  async acquire(environment: Environment = {}): Promise<Lease> {
    const [spare, guarded] = await this.take(environment);
    this.leased.add(guarded);
    const end = (closing: () => Promise<void>): Promise<void> => {
      if (!this.leased.delete(guarded)) return Promise.resolve();
      const closed = closing().finally(() => this.leave(spare.generation));
      this.refillSoon(environment);
      this.inBackground(closed);
      return closed;
    };
    const { close, cut, ...lent } = guarded;
    return { ...lent, release: () => void end(close), cut: () => end(cut) };
  }

  /** Launches the browser and prepares a context, ahead of the first run. */
  async warm(environment: Environment = {}): Promise<void> {
    if (!this.spares.some(({ key }) => key === keyOf(environment))) this.refill(environment);
    await this.generation().browser;
    await this.idle();
  }

  /** Resolves when no context is being prepared or closed. */
  async idle(): Promise<void> {
    while (this.chores.size > 0) await Promise.all(this.chores);
  }

  async version(): Promise<string> {
    return (await this.generation().browser).version();
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const spare of this.spares.splice(0)) this.discard(spare);
    for (const guarded of this.leased) this.inBackground(guarded.cut());
    this.leased.clear();
    for (const generation of this.generations) this.retire(generation);
    await this.idle();
  }

  private async take(environment: Environment): Promise<[Spare, GuardedContext]> {
    const index = this.spares.findIndex(({ key }) => key === keyOf(environment));
    const [waiting] = index < 0 ? [] : this.spares.splice(index, 1);
    const spare = waiting ?? this.prepare(environment);
    try {
      const guarded = await spare.ready;
      if (guarded.page.isClosed()) throw new Error('The browser closed while a context was being prepared.');
      return [spare, guarded];
    } catch (error) {
      this.discard(spare);
      if (waiting) return this.take(environment);
      throw error;
    }
  }

  private generation(): Generation {
    if (this.closed) throw new Error('The browser pool is closed.');
    if (this.current && this.current.served < (this.options.recycleAfter ?? DEFAULT_RECYCLE_AFTER)) return this.current;
    const generation: Generation = { browser: launch(this.options), served: 0, open: 0 };
    const lost = (): void => this.retire(generation);
    generation.browser.then((browser) => browser.on('disconnected', lost), lost);
    const previous = this.current;
    this.current = generation;
    this.generations.add(generation);
    if (previous?.open === 0) this.retire(previous);
    return generation;
  }

  private prepare(environment: Environment): Spare {
    const generation = this.generation();
    generation.served++;
    generation.open++;
    const network = { remote: this.isRemote, upstreamProxy: this.options.upstreamProxy };
    const ready = generation.browser.then((browser) => guardedContext(browser, environment, network));
    this.inBackground(ready);
    return { key: keyOf(environment), generation, ready };
  }

  /** Not during the run, nor while its result is on the way to the caller: they would compete for the processor. */
  private refillSoon(environment: Environment): void {
    this.inBackground(sleep(REFILL_AFTER_MS).then(() => this.refill(environment)));
  }

  private refill(environment: Environment): void {
    const limit = this.options.spares ?? DEFAULT_SPARES;
    if (this.closed || this.spares.filter(({ key }) => key === keyOf(environment)).length >= limit) return;
    this.spares.push(this.prepare(environment));
    for (const oldest of this.spares.splice(0, this.spares.length - limit)) this.discard(oldest);
  }

  private discard({ ready, generation }: Spare): void {
    this.inBackground(ready.then((guarded) => guarded.cut()).finally(() => this.leave(generation)));
  }

  private leave(generation: Generation): void {
    generation.open--;
    if (generation.open === 0 && generation !== this.current) this.retire(generation);
  }

  private retire(generation: Generation): void {
    if (this.current === generation) this.current = undefined;
    if (this.generations.delete(generation)) this.inBackground(generation.browser.then((browser) => browser.close()));
  }

  /** Whoever needs the result awaits the work itself, and meets its error there. */
  private inBackground(work: Promise<unknown>): void {
    const chore = work.catch(() => undefined).finally(() => this.chores.delete(chore));
    this.chores.add(chore);
  }
}
