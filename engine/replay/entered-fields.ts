// Keeps what was entered in a form in place until the form is used: a late script may reset or replace its fields.
import type { ElementFacts } from '../browser/locate.js';
import { type Found, locate } from '../browser/locate.js';
import { tryAsk } from '../browser/page-calls.js';
import { StepFailure } from '../browser/step-failure.js';
import { describeTarget } from '../skill/describe-target.js';
import { hasTrait, type Step, targetOf } from '../skill/playbook.js';
import { actOnElement } from './element-driver.js';
import type { Entering } from './entering.js';
import { holdsValue } from './held-value.js';

interface Entry extends Pick<Found, 'frame' | 'id'> {
  step: Step;
  /** What the field held once the value was entered. */
  value: string;
  wasRestored?: boolean;
}

/** A click in these only moves the focus. */
const FIELD_ROLES = /^(textbox|searchbox|spinbutton|combobox)$/;

export class EnteredFields {
  private entries: Entry[] = [];

  /** After an action. A button, a key or a suggestion may rightly change any field, so the watch ends with them. */
  async note(step: Step, { frame, id, kind, facts }: Found, wasRestored = false): Promise<void> {
    this.entries = this.entries.filter((entry) => entry.frame !== frame || entry.id !== id || step.action === 'click');
    const enters = hasTrait(step, 'entersValue', 'ticks') && !sendsWithEnter(step);
    if (!enters && !leavesFormAlone(step, facts)) this.entries = [];
    const isNative = /^(text|keyed|select)$/.test(kind) || /^(checkbox|radio)$/.test(facts.type);
    if (!enters || !isNative || step.optional) return;
    // Choosing one radio button rightly clears another.
    if (facts.type === 'radio') this.entries = this.entries.filter((entry) => entry.step.action !== 'check');
    const value = await tryAsk(frame, 'noteEntered', id);
    // A tag box or a code editor takes the text and empties its field.
    const isKept = value !== undefined && (!hasTrait(step, 'typesText') || holdsValue(value, step.value));
    if (isKept) this.entries.push({ step, frame, id, value, wasRestored });
  }

  /** Before an action that uses the form. Enters again what has changed, once, and gives the reason if it did. */
  async restore(step: Step, { frame, facts, changed }: Found, entering: Entering): Promise<string | undefined> {
    if (('value' in step && !sendsWithEnter(step)) || hasTrait(step, 'ticks') || leavesFormAlone(step, facts))
      return undefined;
    let reason: string | undefined;
    for (const entry of this.entries.filter((one) => one.frame === frame && changed.includes(one.id))) {
      const target = targetOf(entry.step);
      const field = target && (await locate(entering.tab.page, target, { toAct: 'keys' }));
      const value = field && (await tryAsk(field.frame, 'value', field.id));
      if (!target || !field || value === undefined || holdsValue(value, entry.value)) continue;
      if (entry.wasRestored || field.obstacle) {
        throw new StepFailure(
          'value-refused',
          `The page keeps changing what was entered in ${describeTarget(target)}.`,
        );
      }
      await actOnElement(entry.step, field, entering);
      await this.note(entry.step, field, true);
      reason = `The page reset ${describeTarget(target)}, so its value was entered again.`;
    }
    return reason;
  }

  clear(): void {
    this.entries = [];
  }
}

function leavesFormAlone(step: Step, { role }: ElementFacts): boolean {
  return hasTrait(step, 'looksOnly') || (step.action === 'click' && FIELD_ROLES.test(role));
}

function sendsWithEnter(step: Step): boolean {
  return step.action === 'type' && step.value.endsWith('\n');
}
