// Hands an element that has been found and guarded to the step's action.

import { type Located, waitForTarget } from '../browser/locate.js';
import { tryAsk } from '../browser/page-calls.js';
import { until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { ElementDriver } from '../skill/actions/drivers.js';
import { actionOf } from '../skill/actions/table.js';
import type { Step } from '../skill/playbook.js';
import { choose, type Entering, enter, typeValue } from './entering.js';

function driverOf(step: Step, element: Located, entering: Entering): ElementDriver {
  const { tab, timeout, timeoutMs } = entering;
  return {
    page: tab.page,
    handle: element.handle,
    timeout,
    // `force` skips Playwright's two-frame wait for a still element, which finding it has just checked.
    pointer: { timeout, force: element.steady && !step.effect, position: element.point },
    isCoveredField: element.coveredField,
    isFileInput: element.kind === 'upload',
    isChecked: element.checked,
    async becomesChecked(wanted) {
      // A box that the click has replaced, or navigated away from, cannot be asked. That counts as success.
      const took = async () => (await tryAsk(element.frame, 'checked', element.id)) !== !wanted || undefined;
      return (await until(tab, took, entering)) === true;
    },
    enter: (value) => enter(element, value, entering),
    typeKeys: (value) => typeValue(element, value, entering),
    choose: (value) => choose(element, value, entering),
    find: async (target) => (await waitForTarget(tab, target, { timeoutMs })).handle,
    failure: (kind, message) => new StepFailure(kind, message),
  };
}

/** Gives the reason when the action needed a second try. */
export async function actOnElement(step: Step, element: Located, entering: Entering): Promise<string | undefined> {
  const { onElement } = actionOf(step);
  if (!onElement) throw new Error(`A ${step.action} step does not act on an element.`);
  const reason = await onElement(step, driverOf(step, element, entering));
  return typeof reason === 'string' ? reason : undefined;
}
