// When a site refuses an input and says so, its own words explain a failure better than the target that never came.

import { setTimeout as sleep } from 'node:timers/promises';
import { liveFrames, tryAsk } from '../browser/page-calls.js';
import { StepFailure } from '../browser/step-failure.js';
import { messageOf } from '../errors.js';
import type { Session } from './session.js';

const MOST_QUOTED = 2;
/** A page that has gone wrong may never answer. */
const PATIENCE_MS = 3000;

export async function complaintsOf({ page }: Session, certain = false): Promise<string[]> {
  const asked = Promise.all(liveFrames(page.mainFrame()).map((frame) => tryAsk(frame, 'complaints', certain)));
  const said = await Promise.race([asked, sleep(PATIENCE_MS, [], { ref: false })]).catch(() => []);
  return said.flatMap((texts) => texts ?? []).slice(0, MOST_QUOTED);
}

export function quoting(complaints: string[]): string {
  return `The site says ${complaints.map((text) => `"${text.replace(/\p{Cc}/gu, ' ')}"`).join(' and ')}`;
}

/** The message of an error, after what the site says, if a refusal could explain it. */
export async function withComplaints(session: Session, error: unknown): Promise<string> {
  const message = messageOf(error);
  const mayBeRefusal =
    error instanceof StepFailure && /^(target-missing|expectation|not-actionable|login|download)$/.test(error.kind);
  const said = mayBeRefusal && !message.startsWith('The site says') ? await complaintsOf(session) : [];
  return said.length > 0 ? `${quoting(said)}. ${message}` : message;
}
