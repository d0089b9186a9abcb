// Performs a step that acts on an element: find it, compare it with its anchor, ask the guards, act.

import { isInDoubt, recognise } from '../anchors/recognise.js';
import { countOf, waitForTarget } from '../browser/locate.js';
import { closedItself } from '../browser/page-calls.js';
import { DEFAULT_TIMEOUT_MS, settle, type Tab } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { messageOf } from '../errors.js';
import { hasTrait, type Step, targetOf } from '../skill/playbook.js';
import { actOnElement } from './element-driver.js';
import type { Performed, PerformOptions } from './perform-options.js';
import { clickQuickly, mayClickQuickly } from './quick-click.js';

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

async function actOnTarget(tab: Tab, step: Step, options: PerformOptions): Promise<Performed> {
  const { anchor, careful, timeoutMs, quietMs, inputs = {}, lastTyped, entered } = options;
  const target = targetOf(step);
  const [old, rivals] = [anchor?.element, anchor?.rivals ?? []];
  const fingerprint = !!target && !!old && (careful || !!step.effect || isInDoubt(target, old, rivals));
  const entering = { tab, timeout: timeoutMs ?? DEFAULT_TIMEOUT_MS, timeoutMs, quietMs };
  let restored: string | undefined;
  for (let replaced = 0; ; replaced += 1) {
    const toAct = hasTrait(step, 'usesPointer') ? 'pointer' : 'keys';
    const element = await waitForTarget(tab, target, {
      toAct,
      fingerprint,
      timeoutMs,
      quietMs,
      wantsSpot: replaced === 0 && mayClickQuickly(step),
    });
    if (target && old && element.fingerprint)
      recognise(element.fingerprint, { target, old, rivals, inputs, lastTyped, use: 'act' });
    const reset = await entered?.restore(step, element, entering);
    if (reset) {
      restored = reset;
      continue;
    }
    await options.beforeAction(element.facts);
    try {
      const acting =
        'handle' in element ? actOnElement(step, element, entering) : clickQuickly(tab, element, entering.timeout);
      const reason = (await acting) ?? restored;
      await entered?.note(step, element);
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

/** The step's placeholders must be filled. Throws StepFailure when the page is not as the step needs it. */
export async function perform(tab: Tab, step: Step, options: PerformOptions): Promise<Performed> {
  const target = targetOf(step);
  if (step.optional) await settle(tab, options);
  if (step.optional && target && (await countOf(tab.page, target)) === 0) {
    return { status: 'skipped', reason: 'Its target is not on the page.' };
  }
  return actOnTarget(tab, step, options);
}
