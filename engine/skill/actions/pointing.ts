import { describeTarget, words } from '../describe-target.js';
import { defineAction, type StepWithKeys } from './action.js';
import type { ElementDriver, ScriptWriter } from './drivers.js';
import { TARGET_AND_POINT } from './keys.js';

type Pointing = StepWithKeys<typeof TARGET_AND_POINT>;

/** What the four have in common. `method` and `button` are Playwright's. */
function pointing(verb: string, method: 'click' | 'dblclick' | 'hover', button?: 'right') {
  return {
    keys: TARGET_AND_POINT,
    onElement: ({ at }: Pointing, { handle, pointer }: ElementDriver) =>
      handle[method]({ ...pointer, position: at ?? pointer.position, ...(button && { button }) }),
    describe: ({ target, at }: Pointing) => words(verb, describeTarget(target), at && `at ${at.x}, ${at.y}`),
    export: ({ target, at }: Pointing, js: ScriptWriter) => [
      `await ${js.locator(target)}.${method}(${at || button ? JSON.stringify({ position: at, button }) : ''});`,
    ],
    usesCoordinates: ({ at }: Pointing) => at !== undefined,
  };
}

const plainClick = pointing('Click', 'click');

export const click = defineAction({
  ...plainClick,
  name: 'click',
  traits: ['usesPointer', 'clicks', 'submits'],
  // A click would land on the suggestions that cover the field, so the field is focused as the Tab key would.
  onElement: (step, element) => (element.isCoveredField ? element.handle.focus() : plainClick.onElement(step, element)),
});

export const doubleClick = defineAction({
  ...pointing('Double-click', 'dblclick'),
  name: 'double-click',
  traits: ['usesPointer', 'clicks', 'submits'],
});

export const rightClick = defineAction({
  ...pointing('Right-click', 'click', 'right'),
  name: 'right-click',
  traits: ['usesPointer', 'clicks', 'neverActivates'],
});

export const hover = defineAction({
  ...pointing('Hover over', 'hover'),
  name: 'hover',
  traits: ['usesPointer', 'neverActivates', 'looksOnly'],
});
