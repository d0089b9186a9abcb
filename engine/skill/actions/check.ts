import { describeTarget } from '../describe-target.js';
import { defineAction } from './action.js';
import type { ElementDriver } from './drivers.js';
import { TARGET } from './keys.js';

async function setChecked(wanted: boolean, element: ElementDriver): Promise<void> {
  if (element.isChecked === wanted) return;
  await element.handle.click(element.pointer);
  if (!(await element.becomesChecked(wanted))) {
    throw element.failure('value-refused', `The box did not become ${wanted ? 'checked' : 'unchecked'}.`);
  }
}

export const check = defineAction({
  name: 'check',
  keys: TARGET,
  traits: ['usesPointer', 'ticks', 'setsControl'],
  onElement: (_, element) => setChecked(true, element),
  describe: ({ target }) => `Tick ${describeTarget(target)}`,
  export: ({ target }, js) => [`await ${js.locator(target)}.check();`],
});

export const uncheck = defineAction({
  name: 'uncheck',
  keys: TARGET,
  traits: ['usesPointer', 'ticks', 'setsControl'],
  onElement: (_, element) => setChecked(false, element),
  describe: ({ target }) => `Untick ${describeTarget(target)}`,
  export: ({ target }, js) => [`await ${js.locator(target)}.uncheck();`],
});
