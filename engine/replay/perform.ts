// Performs a step that acts on an element: find it, compare it with its anchor, ask the guards, act.

import { isInDoubt, recognise } from '../anchors/recognise.js';
import { countOf, waitForTarget } from '../browser/locate.js';
import { closedItself } from '../browser/page-calls.js';
import { DEFAULT_TIMEOUT_MS, settle } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { messageOf } from '../errors.js';
import { hasTrait, targetOf } from '../skill/playbook.js';
import { actOnElement } from './element-driver.js';
import type { Performed, PerformOptions } from './perform-options.js';
import { clickQuickly, mayClickQuickly } from './quick-click.js';
import type { Session } from './session.js';

const MOST_REPLACEMENTS = 3;

/** Playwright's errors about an element become step failures. Any other is the browser's fault, and is passed on. */
function asFailure(error: unknown): unknown {
  const [message = ''] = messageOf(error)
    .replace(/^\w+\.\w+: (Error: )?/, '')
    .split('\n');
  if (/Malformed value|Cannot type text|cannot be filled/.test(message))
    return new StepFailure('value-refused', message);
  const isThePages =
    /Timeout|not attached|not visible|outside of the viewport|Element is not|Unknown key|context was destroyed/;
  return isThePages.test(message) ? new StepFailure('not-actionable', message) : error;
}

async function actOnTarget(session: Session, options: PerformOptions): Promise<Performed> {
  const { step, anchor, guard, timeoutMs, quietMs } = options;
  const { entered } = session;
  const target = targetOf(step);
  const [old, rivals] = [anchor?.element, anchor?.rivals ?? []];
  const fingerprint = !!target && !!old && (session.options.careful || !!step.effect || isInDoubt(target, old, rivals));
  const entering = { tab: session, timeout: timeoutMs ?? DEFAULT_TIMEOUT_MS, timeoutMs, quietMs };
  let restored: string | undefined;
  for (let replaced = 0; ; replaced += 1) {
    const toAct = hasTrait(step, 'usesPointer') ? 'pointer' : 'keys';
    const element = await waitForTarget(session, target, {
      toAct,
      fingerprint,
      timeoutMs,
      quietMs,
      wantsSpot: replaced === 0 && mayClickQuickly(step),
    });
    if (target && old && element.fingerprint)
      recognise(session, element.fingerprint, { target, old, rivals, use: 'act' });
    const reset = await entered.restore(step, element, entering);
    if (reset) {
      restored = reset;
      continue;
    }
    await guard.beforeAction(step, element.facts);
    try {
      const acting =
        'handle' in element ? actOnElement(step, element, entering) : clickQuickly(session, element, entering.timeout);
      const reason = (await acting) ?? restored;
      await entered.note(step, element);
      const typed = hasTrait(step, 'typesText') && !element.inList;
      return reason ? { status: 'retry', reason, typed } : { status: 'ok', typed };
    } catch (error) {
      // The click closed its own popup before the browser could report it. An effect is not taken on trust.
      if (hasTrait(step, 'usesPointer') && !step.effect && closedItself(element.frame.page(), error))
        return { status: 'ok' };
      // The page replaced the element after it was found, so nothing was done. Even so, an effect is not tried again.
      const redrawn = /not attached/.test(messageOf(error)) && !step.effect && replaced < MOST_REPLACEMENTS;
      if (!redrawn) throw asFailure(error);
    }
  }
}

/** Throws StepFailure when the page is not as the step needs it. */
export async function perform(session: Session, options: PerformOptions): Promise<Performed> {
  const { step } = options;
  const target = targetOf(step);
  if (step.optional) await settle(session, options);
  if (step.optional && target && (await countOf(session.page, target)) === 0) {
    return { status: 'skipped', reason: 'Its target is not on the page.' };
  }
  return actOnTarget(session, options);
}
