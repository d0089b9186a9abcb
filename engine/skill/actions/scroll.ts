import { describeTarget } from '../describe-target.js';
import { Point } from '../step-fields.js';
import { Target } from '../target.js';
import { defineAction } from './action.js';

export const scroll = defineAction({
  name: 'scroll',
  keys: { target: Target.optional(), by: Point.optional() },
  traits: ['neverActivates', 'looksOnly', 'repeatable'],
  async onElement({ target, by }, { page, handle, timeout }) {
    if (!target) await page.mouse.wheel(by?.x ?? 0, by?.y ?? 0);
    else if (by) await handle.evaluate((node, { x, y }) => node.scrollBy(x, y), by);
    else await handle.scrollIntoViewIfNeeded({ timeout });
  },
  describe({ target, by }) {
    if (!by) return target ? `Scroll to ${describeTarget(target)}` : 'Scroll the page';
    return `Scroll ${target ? describeTarget(target) : 'the page'} by ${by.x}, ${by.y} pixels`;
  },
  export({ target, by }, js) {
    const element = target && js.locator(target);
    if (!by) return [element ? `await ${element}.scrollIntoViewIfNeeded();` : 'await page.keyboard.press("End");'];
    return [`await ${element ?? 'page.locator(":root")'}.evaluate((element) => element.scrollBy(${by.x}, ${by.y}));`];
  },
});
