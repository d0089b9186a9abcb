import { locatorTexts } from '../skill/locator.js';
import { type Step, targetOf } from '../skill/playbook.js';
import type { Target } from '../skill/target.js';

/** A step that no replay has reached keeps its locator, because Belay's words for it have not been tried. */
export function asRecorded(step: Step, ways: Target[] = []): Step {
  const recorded = ways.findLast(({ locator }) => locator);
  // A selector or a test id means the same either way.
  if (
    !recorded?.locator ||
    (ways.length > 1 && locatorTexts(recorded.locator).every((text) => text === ways[0]?.testId))
  )
    return step;
  if (targetOf(step)) return { ...step, target: recorded } as Step;
  const key = step.expect?.hidden ? 'hidden' : 'visible';
  return step.expect?.[key] ? { ...step, expect: { ...step.expect, [key]: recorded } } : step;
}
