// Waits for what a step should cause: a tab, a download, a state of the page, or a person's work.

import type { Download as Transfer } from 'playwright';
import { poll } from '../browser/poll.js';
import type { StepOutcome } from '../browser/report.js';
import { settle } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { Refused } from '../guards/guards.js';
import type { Expectation, Step } from '../skill/playbook.js';
import { receive } from './downloads.js';
import { awaitExpectation } from './expectation.js';
import type { Session } from './session.js';
import { pdfShownSince, type ShownPdf, saveShownPdf } from './shown-pdfs.js';
import type { StepGuard } from './step-guard.js';

/** How many of each there were when a step began. */
export interface Marks {
  traffic: number;
  tabs: number;
  transfers: number;
}

/** Chromium reports a tab or a download a moment after the page that caused it has gone quiet. */
const REPORT_GRACE_MS = 3000;
const PERSON_POLL_MS = 250;

export function marksOf({ traffic, tabs, transfers }: Session): Marks {
  return { traffic: traffic.length, tabs: tabs.opened.length, transfers: transfers.length };
}

/** Waits while the page is busy, and a little longer. */
async function awaitEvent<T>(session: Session, find: () => T | undefined, limitMs: number): Promise<T | undefined> {
  let quietSince = performance.now();
  const over = (): boolean => {
    if (session.requestsInFlight() > 0) quietSince = performance.now();
    return find() !== undefined || performance.now() - quietSince > REPORT_GRACE_MS;
  };
  await poll(over, { limitMs, signal: session.options.signal });
  return find();
}

async function awaitTransfer(session: Session, marks: Marks): Promise<Transfer> {
  const { downloadMs } = session.timeouts;
  const started = (): Transfer | undefined => session.transfers[marks.transfers];
  const shown = (): ShownPdf | undefined => pdfShownSince(session, marks.traffic);
  await awaitEvent(session, () => started() ?? shown(), downloadMs);
  const pdf = started() ? undefined : shown();
  if (pdf) await saveShownPdf(session, pdf);
  const transfer = pdf ? await awaitEvent(session, started, downloadMs) : started();
  if (transfer) return transfer;
  const page = session.traffic.slice(marks.traffic).findLast(({ type }) => type === 'document');
  const instead = page?.responseType === 'text/html' ? ` The site showed the page ${page.url.split('?')[0]}.` : '';
  throw new StepFailure('download', `No download began.${instead}`);
}

export async function awaitCaused(
  session: Session,
  expect: Expectation,
  marks: Marks,
  { timeoutMs, quietMs, watch, settles }: { timeoutMs: number; quietMs?: number; watch: boolean; settles: boolean },
): Promise<StepOutcome['caused']> {
  const { newTab, download, readBack: _, ...onPage } = expect;
  const caused: StepOutcome['caused'] = {};
  if (settles) await settle(session);

  const opened = () => session.tabs.opened[marks.tabs];
  const started = () => session.transfers[marks.transfers];
  if (watch && session.traffic.slice(marks.traffic).some((exchange) => session.network.leftPage(exchange))) {
    await awaitEvent(session, () => opened() ?? started(), timeoutMs);
  }

  const transfer = download ? await awaitTransfer(session, marks) : watch && started();
  if (transfer) {
    caused.download = await receive(session, transfer, download ?? {});
    session.downloads.push(caused.download);
  }

  const tab = newTab ? await awaitEvent(session, opened, timeoutMs) : watch && !transfer && opened();
  if (newTab && !tab) throw new StepFailure('expectation', 'No new tab opened.');
  if (tab) {
    session.tabs.follow(tab);
    caused.newTab = true;
    await tab.waitForLoadState('domcontentloaded', { timeout: timeoutMs }).catch(() => undefined);
    if (watch) await settle(session);
  }

  if (Object.keys(onPage).length > 0)
    await awaitExpectation(session, onPage, { since: marks.traffic, timeoutMs, quietMs });
  return caused;
}

/** Asks a person to do the step, and waits for its expectation for as long as a person may need. */
export async function awaitPerson(
  session: Session,
  step: Step,
  filled: Step,
  marks: Marks,
  guard: StepGuard,
): Promise<void> {
  const { awaitHuman, signal } = session.options;
  const refuse = (reason: string): Refused => new Refused({ kind: 'gate', risk: 'write', reason, human: true });
  if (!awaitHuman) throw refuse(`A person has to do this step (${step.intent}), and this run has none.`);
  await guard.admit();
  session.heldWrites?.allow('anything');
  if ((await awaitHuman(step)) === false) throw refuse(`Nobody did this step (${step.intent}).`);

  const { humanMs, stepMs } = session.timeouts;
  const options = { timeoutMs: Math.min(stepMs, humanMs), watch: false, settles: false };
  const isDone = async (): Promise<boolean> => {
    try {
      await awaitCaused(session, filled.expect ?? {}, marks, options);
      return true;
    } catch (error) {
      if (!(error instanceof StepFailure)) throw error;
      session.throwIfLost();
      return false;
    }
  };
  if (!(await poll(isDone, { limitMs: humanMs, everyMs: PERSON_POLL_MS, signal }))) {
    throw refuse(`The page does not show that this step was done (${step.intent}).`);
  }
}
