// Does one action to an element that has been found and guarded.

import { type Located, waitForTarget } from '../browser/locate.js';
import { tryAsk } from '../browser/page-calls.js';
import { until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Step } from '../skill/playbook.js';
import { choose, type Entering, enter, typeValue } from './entering.js';

type StepOf<A extends Step['action']> = Step & { action: A };

/** Libraries that handle dragging themselves need to see the pointer travel. */
const DRAG_MOVES = 8;

async function centreOf({ handle }: Located): Promise<{ x: number; y: number }> {
  const box = await handle.boundingBox();
  if (!box) throw new StepFailure('not-actionable', 'The target has no place on the screen.');
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

async function drag(step: StepOf<'drag'>, source: Located, entering: Entering): Promise<void> {
  const { mouse } = entering.tab.page;
  const destination = step.to && (await waitForTarget(entering.tab, step.to, { timeoutMs: entering.timeoutMs }));
  const from = await centreOf(source);
  await mouse.move(from.x, from.y);
  await mouse.down();
  await destination?.handle.scrollIntoViewIfNeeded();
  const to = destination ? await centreOf(destination) : from;
  await mouse.move(to.x + (step.by?.x ?? 0), to.y + (step.by?.y ?? 0), { steps: DRAG_MOVES });
  await mouse.up();
}

async function setChecked(
  wanted: boolean,
  { frame, id, handle, checked, point }: Located,
  entering: Entering,
): Promise<void> {
  if (checked === wanted) return;
  await handle.click({ timeout: entering.timeout, position: point });
  // A box that the click has replaced, or navigated away from, cannot be asked.
  const took = async (): Promise<true | undefined> => (await tryAsk(frame, 'checked', id)) !== !wanted || undefined;
  if (!(await until(entering.tab, took, entering))) {
    throw new StepFailure('value-refused', `The box did not become ${wanted ? 'checked' : 'unchecked'}.`);
  }
}

async function upload(path: string, { handle, kind }: Located, { tab, timeout }: Entering): Promise<void> {
  if (kind === 'upload') return handle.setInputFiles(path, { timeout });
  const [chooser] = await Promise.all([tab.page.waitForEvent('filechooser', { timeout }), handle.click({ timeout })]);
  await chooser.setFiles(path);
}

export function usesPointer({ action }: Step): boolean {
  return /click|hover|check|drag/.test(action);
}

/** Gives the reason when the action needed a second try. */
export async function act(step: Step, element: Located, entering: Entering): Promise<string | undefined> {
  const { handle } = element;
  const { tab, timeout } = entering;
  // The look that found the element has just checked what Playwright would wait two frames to check again.
  const pointer = {
    timeout,
    force: element.steady && !step.effect,
    position: ('at' in step && step.at) || element.point,
  };
  switch (step.action) {
    case 'click':
      await (element.coveredField ? handle.focus() : handle.click(pointer));
      break;
    case 'double-click':
      await handle.dblclick(pointer);
      break;
    case 'right-click':
      await handle.click({ ...pointer, button: 'right' });
      break;
    case 'hover':
      await handle.hover(pointer);
      break;
    case 'check':
    case 'uncheck':
      await setChecked(step.action === 'check', element, entering);
      break;
    case 'fill':
      return enter(element, step.value, entering);
    case 'type':
      await typeValue(element, step.value, entering);
      break;
    case 'select':
      await choose(element, step.value, entering);
      break;
    case 'upload':
      await upload(step.value, element, entering);
      break;
    case 'press':
      await (step.target ? handle.press(step.key, { timeout }) : tab.page.keyboard.press(step.key));
      break;
    case 'drag':
      await drag(step, element, entering);
      break;
    case 'scroll':
      if (!step.target) await tab.page.mouse.wheel(step.by?.x ?? 0, step.by?.y ?? 0);
      else if (step.by) await handle.evaluate((node, { x, y }) => node.scrollBy(x, y), step.by);
      else await handle.scrollIntoViewIfNeeded({ timeout });
      break;
    default:
      throw new Error(`A ${step.action} step does not act on an element.`);
  }
  return undefined;
}
