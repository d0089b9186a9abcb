import type { ElementHandle } from 'playwright';
import { describeTarget, words } from '../describe-target.js';
import { Point } from '../step-fields.js';
import { Target } from '../target.js';
import { defineAction } from './action.js';
import type { ElementDriver } from './drivers.js';

/** Libraries that handle dragging themselves need to see the pointer travel. */
const DRAG_MOVES = 8;

async function centreOf(handle: ElementHandle, { failure }: ElementDriver): Promise<Point> {
  const box = await handle.boundingBox();
  if (!box) throw failure('not-actionable', 'The target has no place on the screen.');
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export const drag = defineAction({
  name: 'drag',
  keys: { target: Target, to: Target.optional(), by: Point.optional() },
  traits: ['usesPointer', 'setsControl'],
  lint: ({ to, by }) => (!to === !by ? 'needs either "to" or "by".' : undefined),
  usesCoordinates: ({ by }) => by !== undefined,
  async onElement({ to, by }, element) {
    const { mouse } = element.page;
    const destination = to && (await element.find(to));
    const start = await centreOf(element.handle, element);
    await mouse.move(start.x, start.y);
    await mouse.down();
    await destination?.scrollIntoViewIfNeeded();
    const end = destination ? await centreOf(destination, element) : start;
    await mouse.move(end.x + (by?.x ?? 0), end.y + (by?.y ?? 0), { steps: DRAG_MOVES });
    await mouse.up();
  },
  describe: ({ target, to, by }) =>
    words(`Drag ${describeTarget(target)}`, to && `to ${describeTarget(to)}`, by && `by ${by.x}, ${by.y} pixels`),
  export({ target, to, by }, js) {
    const element = js.locator(target);
    if (to) return [`await ${element}.dragTo(${js.locator(to)});`];
    return [
      `await ${element}.hover();`,
      'await page.mouse.down();',
      `await centre(${element}).then(({ x, y }) => page.mouse.move(x + ${by?.x ?? 0}, y + ${by?.y ?? 0}, { steps: 10 }));`,
      'await page.mouse.up();',
    ];
  },
});
