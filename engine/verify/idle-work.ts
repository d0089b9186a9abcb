// Learns which of a page's timers and requests a skill need not wait for. Whatever was not seen to be idle is waited for.

import { liveFrames, tryAsk } from '../browser/page-calls.js';
import type { Session } from '../replay/session.js';
import type { Anchors } from '../skill/anchors.js';

const isTimer = (work: string): boolean => work.startsWith('timer ');

export function skippedTimers({ steps }: Anchors): string[] {
  return Object.values(steps).flatMap(({ ignores = [] }) => ignores.filter(isTimer));
}

/**
 * The anchors, skipping only the timers among `tried`. A timer that changes no text may still matter to the next step:
 * a gallery ignores "Next" until its slide has come to rest. Only a replay that skips it shows that it does not.
 */
export function skippingOnly(anchors: Anchors, tried: string[]): Anchors {
  const steps = Object.entries(anchors.steps).map(([id, { ignores, ...anchor }]) => {
    const kept = ignores?.filter((work) => !isTimer(work) || tried.includes(work));
    return [id, kept?.length ? { ...anchor, ignores: kept } : anchor];
  });
  return { ...anchors, steps: Object.fromEntries(steps) };
}

export class IdleWork {
  /** By kind of timer or line of request, the step after which it was first seen. Null once it has changed something. */
  private readonly firstSeen = new Map<string, string | null>();

  async note(session: Session, stepId: string): Promise<void> {
    const frames = liveFrames(session.page.mainFrame());
    const timers = await Promise.all(frames.map((frame) => tryAsk(frame, 'timerVerdicts')));
    for (const [kind, isIdle] of timers.flatMap((verdicts) => verdicts ?? [])) {
      if (!isIdle || !this.firstSeen.has(kind)) this.firstSeen.set(kind, isIdle ? stepId : null);
    }
    // A request that was only slow, and has been answered since, is waited for.
    const unanswered = session.network.neverAnswered().filter((line) => session.mask(line) === line);
    for (const line of this.firstSeen.keys())
      if (!isTimer(line) && !unanswered.includes(line)) this.firstSeen.delete(line);
    for (const line of unanswered) if (!this.firstSeen.has(line)) this.firstSeen.set(line, stepId);
  }

  /** What was seen after a step that is not among `kept` goes to the first. */
  byStep(kept: string[]): Map<string, string[]> {
    const steps = new Map<string, string[]>();
    for (const [work, stepId] of this.firstSeen) {
      const id = stepId !== null && (kept.includes(stepId) ? stepId : kept[0]);
      if (id) steps.set(id, [...(steps.get(id) ?? []), work].sort());
    }
    return steps;
  }
}
