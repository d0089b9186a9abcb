// Where the search can take up its steps again in a fresh browser, without logging in and walking there once more.

import type { BrowserContext } from 'playwright';
import { type PageSnapshot, takeSnapshot } from '../anchors/witness.js';
import { settle } from '../browser/settle.js';
import { secretsIn, typedText } from '../guards/step-values.js';
import { runStep } from '../replay/interpreter.js';
import type { Session } from '../replay/session.js';
import { hasTrait, type Step } from '../skill/playbook.js';

/** It lives only in memory, as it holds the session's cookies. */
export interface ResumePoint {
  steps: Step[];
  url: string;
  storage: Awaited<ReturnType<BrowserContext['storageState']>>;
  page: PageSnapshot;
  lastTyped: string | undefined;
}

const bare = (steps: Step[]): string => JSON.stringify(steps.map((step) => ({ ...step, expect: undefined })));

export class ResumePoints {
  private points: ResumePoint[] = [];

  /**
   * Keeps the state after `steps`, if an address and the storage hold all of it: the last step has loaded a page by GET,
   * or has sent the login.
   */
  async note(session: Session, steps: Step[], page: PageSnapshot): Promise<void> {
    const last = steps.at(-1);
    if (!last || hasTrait(last, 'entersValue', 'opensAddress') || session.context.pages().length > 1) return;
    const document = session.network.documentOf(session.page);
    const hasLoaded = document?.stepId === last.id && document.method === 'GET';
    const before = steps.at(-2);
    if (!hasLoaded && !(before && secretsIn(typedText(before)).length > 0)) return;
    const storage = await session.context.storageState({ indexedDB: true }).catch(() => undefined);
    if (storage) this.points.push({ steps, url: session.page.url(), storage, page, lastTyped: session.lastTyped });
  }

  /** The furthest point that `steps` pass through. */
  on(steps: Step[]): ResumePoint | undefined {
    return this.points
      .filter((point) => bare(point.steps) === bare(steps.slice(0, point.steps.length)))
      .sort((a, b) => b.steps.length - a.steps.length)[0];
  }

  /** Gives the page, if it shows the words that it showed then. Otherwise the point is dropped, and the session spoilt. */
  async resume(session: Session, point: ResumePoint): Promise<PageSnapshot | undefined> {
    if (point.storage.origins.length > 0) await session.context.setStorageState(point.storage);
    else await session.context.addCookies(point.storage.cookies);
    session.lastTyped = point.lastTyped;
    // The address is the page's own text, and must not be read for placeholders.
    const url = point.url.replaceAll('{', '%7B');
    const { failure, withheld } = await runStep(session, { id: 'resume', intent: 'Resume', action: 'navigate', url });
    await settle(session);
    const page = await takeSnapshot(session);
    const wording = ({ words, path }: PageSnapshot): string =>
      String([path, ...[...words].filter((word) => !/\d/.test(word)).sort()]);
    if (!failure && !withheld && wording(page) === wording(point.page)) return page;
    this.points = this.points.filter((other) => other !== point);
    return undefined;
  }
}
