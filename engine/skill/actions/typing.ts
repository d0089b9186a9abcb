import { describeTarget, quoted } from '../describe-target.js';
import { defineAction } from './action.js';
import { TARGET_AND_VALUE } from './keys.js';

/** A line break is the Enter key, which submits the field's form. */
function submitsForm({ value }: { value: string }, { isInForm }: { isInForm: boolean }): boolean {
  return /[\r\n]/.test(value) && isInForm;
}

export const fill = defineAction({
  name: 'fill',
  keys: TARGET_AND_VALUE,
  traits: ['entersValue', 'typesText'],
  activates: submitsForm,
  onElement: ({ value }, element) => element.enter(value),
  describe: ({ target, value }) => `Fill ${describeTarget(target)} with ${quoted(value)}`,
  export: ({ target, value }, js) => [`await ${js.locator(target, { isField: true })}.fill(${js.text(value)});`],
});

export const typeKeys = defineAction({
  name: 'type',
  keys: TARGET_AND_VALUE,
  traits: ['entersValue', 'typesText'],
  activates: submitsForm,
  onElement: ({ value }, element) => element.typeKeys(value),
  describe: ({ target, value }) => `Type ${quoted(value)}, key by key, into ${describeTarget(target)}`,
  export({ target, value }, js) {
    const field = js.locator(target, { isField: true });
    return [`await ${field}.clear();`, `await ${field}.pressSequentially(${js.text(value)});`];
  },
});
