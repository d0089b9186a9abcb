// Performs one step on the page: find the target, make sure of it, let the guards speak, act.

import { isInDoubt, recognise } from '../anchors/recognise.js';
import { countOf, waitForTarget } from '../browser/locate.js';
import { closedItself } from '../browser/page-calls.js';
import { DEFAULT_TIMEOUT_MS, settle, type Tab } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { messageOf } from '../errors.js';
import { type Step, targetOf } from '../skill/playbook.js';
import { act, usesPointer } from './actions.js';
import type { Performed, PerformOptions } from './perform-options.js';
import { readFields } from './reading.js';

export { StepFailure };

const MOST_REPLACEMENTS = 3;

/** Playwright's complaints about an element are the page's doing. Anything else is a fault of the browser. */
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

async function actOnTarget(tab: Tab, step: Step, options: PerformOptions): Promise<Performed> {
  const { anchor, careful, timeoutMs, quietMs, inputs = {}, lastTyped, entered } = options;
  const target = targetOf(step);
  const [old, rivals] = [anchor?.element, anchor?.rivals ?? []];
  const fingerprint = !!target && !!old && (careful || !!step.effect || isInDoubt(target, old, rivals));
  const entering = { tab, timeout: timeoutMs ?? DEFAULT_TIMEOUT_MS, timeoutMs, quietMs };
  let restored: string | undefined;
  for (let replaced = 0; ; replaced += 1) {
    const toAct = usesPointer(step) ? 'pointer' : 'keys';
    const element = await waitForTarget(tab, target, { toAct, fingerprint, timeoutMs, quietMs });
    if (target && old && element.fingerprint)
      recognise(element.fingerprint, { target, old, rivals, inputs, lastTyped, use: 'act' });
    const reset = await entered?.restore(step, element, entering);
    if (reset) {
      restored = reset;
      continue;
    }
    await options.beforeAction(element.facts);
    try {
      const reason = (await act(step, element, entering)) ?? restored;
      await entered?.note(step, element);
      const typed = (step.action === 'fill' || step.action === 'type') && !element.inList;
      return reason ? { status: 'retry', reason, typed } : { status: 'ok', typed };
    } catch (error) {
      // The click closed its own popup before the browser could report it. An effect is not taken on trust.
      if (usesPointer(step) && !step.effect && closedItself(element.frame.page(), error)) return { status: 'ok' };
      // A redraw between the look and the action: nothing was done. Even so, an effect gets no second go.
      const redrawn = /not attached/.test(messageOf(error)) && !step.effect && replaced < MOST_REPLACEMENTS;
      if (!redrawn) throw asFailure(error);
    }
  }
}

/** The step's placeholders must be filled. Throws StepFailure when the page is not as the step needs it. */
export async function perform(tab: Tab, step: Step, options: PerformOptions): Promise<Performed> {
  if (step.action === 'extract') return { status: 'ok', ...(await readFields(tab, step.fields, options)) };
  const target = targetOf(step);
  if (step.action === 'wait' ? !step.expect : step.optional) await settle(tab, options);
  if (step.action === 'wait') return { status: 'ok' };
  if (step.optional && target && (await countOf(tab.page, target)) === 0) {
    return { status: 'skipped', reason: 'Its target is not on the page.' };
  }
  return actOnTarget(tab, step, options);
}
