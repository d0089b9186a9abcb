// Putting a value into a control, whichever way the control takes it, and checking that it stayed.

import type { Located } from '../browser/locate.js';
import { ask, handleOf, tryAsk } from '../browser/page-calls.js';
import { type Patience, settle, type Tab, until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { pickDay } from './calendar.js';
import { holdsValue, showsValue } from './held-value.js';

export interface Entering extends Patience {
  tab: Tab;
  timeout: number;
}

/** Longer texts are pasted even into fields that listen for keys. */
const MOST_KEYS = 80;
const MOST_SLIDER_PRESSES = 500;
const OPENING_QUIET_MS = 300;

/** Emptying is done with the Delete key, which in an empty tag box removes the last tag. */
async function empty({ frame, id, handle }: Located, timeout: number): Promise<void> {
  if ((await tryAsk(frame, 'value', id)) === '') await handle.focus();
  else await handle.fill('', { timeout });
}

async function typeKeys(field: Located, value: string, { tab, timeout }: Entering): Promise<void> {
  await empty(field, timeout);
  await tab.page.keyboard.type(value);
}

/** Playwright's `fill` on a handle takes eleven messages to the browser, and this takes two. */
async function insertText({ frame, id, handle }: Located, value: string, { tab, timeout }: Entering): Promise<void> {
  if (value !== '' && (await ask(frame, 'selectText', id))) await tab.page.keyboard.insertText(value);
  else await handle.fill(value, { timeout });
}

/** Editors and tag boxes empty their field and draw its text beside it. */
async function wasTakenUp({ frame, id }: Located, value: string): Promise<boolean> {
  return (
    !/\d/.test((await tryAsk(frame, 'value', id)) ?? '') &&
    showsValue((await tryAsk(frame, 'textDrawnAround', id)) ?? '', value)
  );
}

/** Gives the reason when the first way did not work. */
async function fillText(field: Located, value: string, entering: Entering): Promise<string | undefined> {
  let held: string | undefined;
  const isHeld = async (): Promise<boolean> => {
    held = await tryAsk(field.frame, 'valueAfterBlur', field.id);
    // An editor adds its own marks, such as line numbers and closing brackets.
    return held === undefined || holdsValue(held, value) || (field.kind === 'editor' && showsValue(held, value));
  };
  if (field.kind === 'keyed' && value.length <= MOST_KEYS) await typeKeys(field, value, entering);
  else await insertText(field, value, entering);
  if ((await isHeld()) || (await wasTakenUp(field, value))) return undefined;
  await typeKeys(field, value, entering);
  if (await isHeld()) return 'The field dropped the filled value, so it was typed key by key.';
  throw notKept(held);
}

function notKept(held: string | undefined): StepFailure {
  // What it holds is not quoted: part of a secret would not be masked.
  const instead = held ? ' A mask or a length limit changed it.' : '';
  return new StepFailure('value-refused', `The field does not keep the value, filled or typed.${instead}`);
}

/** Keys may be meant for a widget that keeps none of them, but a field that keeps some must hold the value. */
export async function typeValue(field: Located, value: string, entering: Entering): Promise<void> {
  const [, text = '', enter] = /^(.*?)(\n?)$/s.exec(value) ?? [];
  await typeKeys(field, text, entering);
  const isPlain = /^(text|keyed)$/.test(field.kind) && !/[\n\t]/.test(text);
  const held = isPlain ? await tryAsk(field.frame, 'typedValue', field.id) : undefined;
  // A code that is spread over boxes of one character each moves on by itself.
  if (held && held.length > 1 && !holdsValue(held, text) && !(await wasTakenUp(field, text))) throw notKept(held);
  if (enter) await entering.tab.page.keyboard.press('Enter');
}

async function selectNative(field: Located, value: string, entering: Entering): Promise<void> {
  let offered: string[] = [];
  const index = await until(
    entering.tab,
    async () => {
      const found = await ask(field.frame, 'optionIndex', field.id, value);
      if (typeof found === 'number') return found;
      offered = found;
      return undefined;
    },
    entering,
  );
  if (index === undefined) {
    throw new StepFailure(
      'value-refused',
      `The list has no option "${value}". It offers: ${offered.slice(0, 20).join(', ')}.`,
    );
  }
  await ask(field.frame, 'chooseOption', field.id, index);
}

/** Opens a custom list or calendar and clicks the entry, typing to narrow the list if it is not shown at once. */
async function selectCustom(field: Located, value: string, entering: Entering): Promise<void> {
  const { tab, timeout } = entering;
  const { frame, id, handle } = field;
  const entry = (): Promise<number | undefined> =>
    until(tab, () => tryAsk(frame, 'customOption', id, value), { quietMs: OPENING_QUIET_MS, timeoutMs: timeout });
  await ask(frame, 'markSeen');
  if (!/^(radiogroup|group|listbox)$/.test(field.facts.role)) await handle.click({ timeout });
  let option = await entry();
  if (option === undefined && (await pickDay(field, value, entering))) return;
  if (option === undefined && (await tryAsk(frame, 'isTyping'))) {
    await tab.page.keyboard.press('ControlOrMeta+a');
    await tab.page.keyboard.type(value);
    await settle(tab);
    option = await entry();
  }
  const choice = option === undefined ? undefined : await handleOf(frame, option);
  if (!choice) throw new StepFailure('value-refused', `The control offers no entry "${value}".`);
  await choice.click({ timeout });
}

async function slide({ frame, id, handle }: Located, value: string, { tab }: Entering): Promise<void> {
  await handle.focus();
  let before: number | undefined;
  for (let presses = 0; presses < MOST_SLIDER_PRESSES; presses += 1) {
    const gap = Number(value) - Number(await ask(frame, 'value', id));
    if (gap === 0) return;
    if (Number.isNaN(gap) || gap === before || gap * (before ?? gap) < 0) break;
    before = gap;
    await tab.page.keyboard.press(gap > 0 ? 'ArrowRight' : 'ArrowLeft');
  }
  throw new StepFailure('value-refused', `The slider cannot be set to ${value}.`);
}

export async function choose(field: Located, value: string, entering: Entering): Promise<void> {
  await (field.kind === 'select' ? selectNative : selectCustom)(field, value, entering);
}

export async function enter(field: Located, value: string, entering: Entering): Promise<string | undefined> {
  if (field.kind === 'other' || field.kind === 'upload') {
    throw new StepFailure(
      'not-actionable',
      `The target is a ${field.facts.role || field.facts.tag}, which takes no text.`,
    );
  }
  if (field.kind === 'slider') await slide(field, value, entering);
  else if (field.kind === 'select' || field.kind === 'readonly') await choose(field, value, entering);
  else return fillText(field, value, entering);
  return undefined;
}
