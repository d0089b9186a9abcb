// One fresh browser context at work for one skill. Everything that reaches its pages passes the same guards.

import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Page, Request, Route, Download as Transfer } from 'playwright';
import { evidenceOf, screenshotOf } from '../browser/evidence.js';
import { Origins } from '../browser/origins.js';
import { tryAsk } from '../browser/page-calls.js';
import type { Lease } from '../browser/pool.js';
import type { Download, Exchange, PageEvidence, StepOutcome } from '../browser/report.js';
import type { Tab } from '../browser/settle.js';
import { type Stage, type Timeouts, timeoutsOf } from '../browser/stage.js';
import { Tabs } from '../browser/tabs.js';
import { frameOfRequest, lineOf, Traffic } from '../browser/traffic.js';
import type { EffectPolicy } from '../guards/guards.js';
import { HeldWrites } from '../guards/held-writes.js';
import { Secrets } from '../secrets/secrets.js';
import type { Inputs, Output } from '../skill/contract.js';
import { hasTrait, type Step } from '../skill/playbook.js';
import { originsOf, type Skill } from '../skill/skill.js';
import { type ActRequest, type ActResult, act } from '../verbs/act.js';
import { type Extraction, type ExtractRequest, extract } from '../verbs/extract.js';
import { type ObserveRequest, observeMasked, type View } from '../verbs/observe.js';
import { EnteredFields } from './entered-fields.js';
import { type StepOptions, StepRun } from './step-run.js';

export type { StepOutcome } from '../browser/report.js';
export type { EffectPolicy, PendingEffect } from '../guards/guards.js';

export interface SessionOptions {
  inputs: Inputs;
  effects: EffectPolicy;
  /** The steps are not a reviewed playbook's, so outside a sandbox unexpected write requests are held back too. */
  exploring?: boolean;
  /** `fresh` ignores the saved login, and so tests the login steps. With `false`, the caller drives them. */
  login?: boolean | 'fresh';
  careful?: boolean;
  /** The steps are watched to learn what they do, so nothing that was learned before is taken on trust. */
  capturing?: boolean;
  /** While exploring, calls that may leave although they look like writes, as "METHOD /path". */
  admitted?: string[];
  /** Keeps request headers and textual replies in the traffic. */
  keepBodies?: boolean;
  /** Aborting cuts the browser off from the network at once. */
  signal?: AbortSignal;
  /** Tells a person that a step is theirs. The run then waits for its expectation, unless this resolves to false. */
  awaitHuman?: (step: Step) => Promise<unknown>;
  /** Runs just before the first effect is approved or withheld. */
  beforeEffect?: (session: Session) => Promise<void>;
}

const BLOCKED_PAGE_MS = 1500;

export class Session implements Tab {
  readonly context: BrowserContext;
  readonly inputs: Inputs;
  /** What the steps have extracted so far, unmasked. */
  readonly output: Output = {};
  readonly secrets: Secrets;
  readonly origins: Origins;
  readonly timeouts: Timeouts;
  readonly tabs: Tabs;
  readonly network: Traffic;
  heldWrites: HeldWrites | undefined;
  /** The values that the steps have entered, since the last secret. */
  typed: string[] = [];
  /** Downloads that began; `downloads` are those that were received. */
  readonly transfers: Transfer[] = [];
  readonly downloads: Download[] = [];
  /** The effects that were started. */
  readonly effects: { name: string; stepId: string }[] = [];
  readonly warnings = new Set<string>();
  readonly entered = new EnteredFields();
  readonly ignored: string[];
  lastTyped: string | undefined;
  /** Why logging in did not succeed. Every step then ends the same way. */
  loginProblem: Pick<StepOutcome, 'failure' | 'withheld'> | undefined;
  /** Where a saved login was seen to hold, until a step runs. A playbook that begins there need not load it again. */
  readyAt: string | undefined;
  private running: StepRun | undefined;
  private lost = false;
  private stepsMade = 0;
  private cutting: Promise<void> | undefined;
  private readonly onAbort = (): void => {
    this.cutting = this.lease.cut();
  };

  constructor(
    readonly stage: Stage,
    readonly skill: Skill,
    readonly options: SessionOptions,
    readonly lease: Lease,
  ) {
    this.context = lease.context;
    this.inputs = options.inputs;
    this.secrets = new Secrets(stage.env);
    this.origins = new Origins(originsOf(skill));
    this.timeouts = timeoutsOf(stage);
    const anchors = [skill.anchors, skill.site?.anchors].flatMap((all) => Object.values(all?.steps ?? {}));
    this.ignored = options.capturing ? [] : anchors.flatMap(({ ignores = [] }) => ignores);
    this.network = new Traffic(lease.context, this.origins, this.secrets, options.keepBodies);
    const lose = (): void => {
      this.lost = true;
    };
    this.tabs = new Tabs(
      lease.context,
      lease.page,
      (page) => page.on('download', (transfer) => this.transfers.push(transfer)).on('crash', lose),
      (dialog) => this.running?.answer(dialog) ?? dialog.dismiss(),
    );
    lease.sendOnce((host, port) =>
      this.network.pendingWrites(
        this.effects.map(({ stepId }) => stepId),
        host,
        port,
      ),
    );
    lease.context.on('close', lose);
    options.signal?.addEventListener('abort', this.onAbort);
  }

  get page(): Page {
    return this.tabs.current;
  }

  get traffic(): readonly Exchange[] {
    return this.network.exchanges;
  }

  /** The browser is gone, which says nothing of the site. */
  get isLost(): boolean {
    return this.lost || this.options.signal?.aborted === true || !this.context.browser()?.isConnected();
  }

  throwIfLost(): void {
    this.options.signal?.throwIfAborted();
    if (this.isLost) throw new Error('The browser crashed or was closed during the run.');
  }

  requestsInFlight(known?: string[]): number {
    return this.network.inFlight(known);
  }

  /** A broken page or a refusal is a result. It throws only for a lost browser, a missing secret or a bad skill. */
  async runStep(step: Step, options: StepOptions = {}): Promise<StepOutcome> {
    this.throwIfLost();
    if (this.loginProblem) {
      const { id, intent, action } = step;
      return {
        record: { id, intent, action, status: 'skipped', reason: 'Not logged in.', durationMs: 0 },
        ...this.loginProblem,
      };
    }
    await this.stage.inspector?.beforeStep?.(this, step);
    this.network.stepId = step.id;
    const isThere =
      hasTrait(step, 'opensAddress') && step.url === this.readyAt && !step.expect?.request && !options.watch;
    this.readyAt = undefined;
    this.running = new StepRun(this, step, { ...options, isThere });
    const release = step.harmless ? await this.holdWrites() : undefined;
    const outcome = await this.running.run();
    // After a refusal the page may try again, so the hold lasts until the session closes.
    if (!outcome.withheld) await release?.();
    await this.stage.inspector?.afterStep?.(this, step, outcome);
    return outcome;
  }

  /** Holds back unexpected writes, outside a sandbox. Gives the function that ends that, unless they were held already. */
  async holdWrites(): Promise<(() => Promise<void>) | undefined> {
    if (this.heldWrites || this.skill.contract.sandbox) return undefined;
    const held = new HeldWrites(this, this.options.admitted);
    const screen = (route: Route): Promise<void> => held.screen(route).catch(() => undefined);
    this.heldWrites = held;
    await this.context.route(/^https?:/, screen);
    return async () => {
      this.heldWrites = undefined;
      await this.context.unroute(/^https?:/, screen);
    };
  }

  /** Whether the page made a request by itself. A page that waits for the request cannot say. */
  async isUnprompted(request: Request): Promise<boolean> {
    const frame = request.isNavigationRequest() ? undefined : frameOfRequest(request);
    const asked = frame && tryAsk(frame, 'isUnprompted', lineOf({ method: request.method(), url: request.url() }));
    return (await Promise.race([asked, sleep(BLOCKED_PAGE_MS, false, { ref: false })])) === true;
  }

  warn(message: string): void {
    this.warnings.add(this.mask(message));
  }

  /** Opens the contract's address. */
  openStart(): Promise<StepOutcome> {
    return this.runStep({ id: 'start', intent: 'Open the site', action: 'navigate', url: this.skill.contract.url });
  }

  /** For the steps that the verbs make. */
  nextStepId(action: string): string {
    return `${action}-${++this.stepsMade}`;
  }

  observe(request: ObserveRequest = {}): Promise<View> {
    return observeMasked(this, request);
  }

  act(request: ActRequest): Promise<ActResult> {
    return act(this, request);
  }

  extract(request: ExtractRequest): Promise<Extraction> {
    return extract(this, request);
  }

  screenshot(): Promise<Uint8Array | undefined> {
    return screenshotOf(this.page, this.secrets);
  }

  evidence(): Promise<PageEvidence> {
    return evidenceOf(this, this.page);
  }

  mask(text: string): string {
    return this.secrets.mask(text);
  }

  async close(): Promise<void> {
    try {
      await this.stage.inspector?.closing?.(this);
    } finally {
      this.options.signal?.removeEventListener('abort', this.onAbort);
      this.lease.release();
      await this.cutting;
    }
  }
}
