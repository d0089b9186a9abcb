import { z } from 'zod';
import { describeTarget, words } from '../describe-target.js';
import { Target } from '../target.js';
import { defineAction } from './action.js';

const ENTER = /(?:^|\+)(?:Numpad)?Enter$|^[\r\n]$/;
const SPACE = /(?:^|\+)(?:Space| )$/;

export const press = defineAction({
  name: 'press',
  keys: { key: z.string().min(1), target: Target.optional() },
  traits: ['submits', 'repeatable'],
  activates: ({ key }, { isField }) => ENTER.test(key) || (!isField && SPACE.test(key)),
  onElement: ({ key, target }, { page, handle, timeout }) =>
    target ? handle.press(key, { timeout }) : page.keyboard.press(key),
  describe: ({ key, target }) => words(`Press ${key}`, target && `in ${describeTarget(target)}`),
  export: ({ key, target }, js) => [
    `await ${target ? js.locator(target, { isField: true }) : 'page.keyboard'}.press(${js.text(key)});`,
  ],
});
