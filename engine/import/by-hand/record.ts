// Watches a person do a task, and gives their moves in the form that every importer makes.
import type { Frame, Page, Request } from 'playwright';
import { isTelemetry } from '../../anchors/telemetry.js';
import { inFrame } from '../../browser/observe.js';
import { isNetworkAddress } from '../../browser/origins.js';
import { poll } from '../../browser/poll.js';
import type { BrowserPool } from '../../browser/pool.js';
import { type HandOptions, isLeft, show, withWindow } from '../../browser/window.js';
import { sameData } from '../../skill/diff.js';
import { type Expectation, hasTrait } from '../../skill/playbook.js';
import type { Demonstration, Move, RawStep } from '../demonstration.js';
import { type Gesture, reportGestures } from './gestures.js';

const BINDING = '__belayGesture';
const NEEDED_TO_WORK = new Set(['document', 'script', 'stylesheet', 'xhr', 'fetch']);
/** Going back this soon after a click is the page's doing, and not the browser's button. */
const CAUSED_WITHIN_MS = 1000;
const LOOK_EVERY_MS = 100;

const HISTORY_LIMIT_MS = 1000;

class Recording {
  readonly moves: Move[] = [];
  readonly origins = new Set<string>();
  readonly warnings: Demonstration['warnings'] = [];
  /** Naming a frame takes a moment, and the moves must keep their order. */
  queue: Promise<void> = Promise.resolve();
  private readonly tabs: Page[] = [];
  private current: Page | undefined;
  private lastGesture = 0;

  later(work: () => void | Promise<void>): void {
    this.queue = this.queue.then(work).catch(() => {
      const message = `A move after step ${this.moves.length} was lost, because its frame or tab closed.`;
      this.warnings.push({ severity: 'warning', message });
    });
  }

  noteRequest(request: Request): void {
    const url = request.url();
    if (!isNetworkAddress(url) || !NEEDED_TO_WORK.has(request.resourceType())) return;
    const { origin, pathname } = new URL(url);
    if (request.isNavigationRequest() || !isTelemetry(origin + pathname)) this.origins.add(origin);
  }

  async noteGesture(frame: Frame, { step, secret, absorbs = 0 }: Gesture): Promise<void> {
    this.lastGesture = performance.now();
    if ('target' in step && step.target) step.target = await inFrame(frame, step.target, {});
    if (step.action === 'drag' && step.to) step.to = await inFrame(frame, step.to, {});
    for (let left = absorbs; left > 0 && this.moves.at(-1)?.step.action === 'click'; left--) this.moves.pop();
    const last = this.moves.at(-1);
    // Each key reports the field again. A password that is shown midway stays a secret.
    const continues = step.action === 'fill' && last?.step.action === 'fill' && sameData(last.step.target, step.target);
    if (continues) this.moves.pop();
    this.add(frame.page(), step, secret || (continues && last.secret));
  }

  async watch(page: Page): Promise<void> {
    this.tabs.push(page);
    this.later(() => {
      if (this.current) this.expect({ newTab: true });
      this.current = page;
    });
    page.on('download', () => this.later(() => this.expect({ download: {}, newTab: undefined })));
    // With no listener Playwright would dismiss each dialog before the person could answer it.
    page.on('dialog', () => undefined);

    const devtools = await page.context().newCDPSession(page);
    devtools.on('Page.javascriptDialogClosed', ({ result, userInput }) =>
      this.later(() => {
        const last = this.moves.at(-1);
        if (last && result) last.step.dialog = { accept: true, ...(userInput && { text: userInput }) };
      }),
    );
    await devtools.send('Page.enable');
    let seen = await devtools.send('Page.getNavigationHistory');
    page.on('framenavigated', (frame) => {
      if (frame.parentFrame()) return;
      // While a new document is being committed, the browser refuses to give its history, or gives the old one.
      const reached = frame.url();
      let history: typeof seen | undefined;
      const isCurrent = async (): Promise<boolean> => {
        history = await devtools.send('Page.getNavigationHistory').catch(() => undefined);
        return history?.entries[history.currentIndex]?.url === reached || page.isClosed();
      };
      const asked = poll(isCurrent, { limitMs: HISTORY_LIMIT_MS, everyMs: 1 }).then(() => history ?? seen);
      const byPerson = performance.now() - this.lastGesture > CAUSED_WITHIN_MS;
      this.later(async () => {
        const [before, now] = [seen, await asked];
        seen = now;
        const entry = now.entries[now.currentIndex];
        const isNew = !before.entries.some(({ id }) => id === entry?.id);
        const url = entry?.userTypedURL ?? '';
        const isTyped = /typed|address_bar|auto_bookmark/.test(entry?.transitionType ?? '') && isNetworkAddress(url);
        if (isNew && isTyped) this.add(page, { action: 'navigate', url });
        else if (byPerson && now.currentIndex < before.currentIndex) this.add(page, { action: 'back' });
      });
    });
  }

  private add(page: Page, step: RawStep, secret?: Move['secret']): void {
    if (page !== this.current) this.moves.push({ step: { action: 'switch-tab', tab: this.tabs.indexOf(page) } });
    this.current = page;
    this.moves.push({ step, ...(secret && { secret }) });
  }

  private expect(more: Expectation): void {
    const last = this.moves.at(-1);
    if (last) last.step.expect = { ...last.step.expect, ...more };
  }
}

/** Ends when the person closes the window, or the signal aborts. Typed values are in clear: store none of it. */
export function record(pool: BrowserPool, url: string, options: HandOptions = {}): Promise<Demonstration> {
  return withWindow(pool, async (lease) => {
    const { context, page } = lease;
    const recording = new Recording();
    await context.exposeBinding(BINDING, ({ frame }, gesture: Gesture) =>
      recording.later(() => recording.noteGesture(frame, gesture)),
    );
    await context.addInitScript(reportGestures, BINDING);
    context.on('request', (request) => recording.noteRequest(request));
    await recording.watch(page);
    // A tab may close before it can be watched, as one that only starts a download does.
    context.on('page', (opened) => recording.watch(opened).catch(() => undefined));
    await show(page, url, options);
    await poll(() => isLeft(lease, options), { limitMs: Number.POSITIVE_INFINITY, everyMs: LOOK_EVERY_MS });
    await recording.queue;
    const start: Move[] = hasTrait(recording.moves[0]?.step, 'opensAddress')
      ? []
      : [{ step: { action: 'navigate', url } }];
    return { moves: [...start, ...recording.moves], visited: [...recording.origins], warnings: recording.warnings };
  });
}
