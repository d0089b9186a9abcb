import { describeTarget, quoted } from '../describe-target.js';
import { defineAction } from './action.js';
import { TARGET_AND_VALUE } from './keys.js';

export const select = defineAction({
  name: 'select',
  keys: TARGET_AND_VALUE,
  traits: ['entersValue', 'setsControl'],
  onElement: ({ value }, element) => element.choose(value),
  describe: ({ target, value }) => `Choose ${quoted(value)} in ${describeTarget(target)}`,
  export: ({ target, value }, js) => [
    `await ${js.locator(target, { isField: true })}.selectOption(${js.text(value)});`,
  ],
});
