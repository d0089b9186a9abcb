import { describeTarget, quoted } from '../describe-target.js';
import { defineAction } from './action.js';
import { TARGET_AND_VALUE } from './keys.js';

export const upload = defineAction({
  name: 'upload',
  keys: TARGET_AND_VALUE,
  traits: ['uploads', 'setsControl'],
  async onElement({ value: path }, { page, handle, isFileInput, timeout }) {
    if (isFileInput) return handle.setInputFiles(path, { timeout });
    const [chooser] = await Promise.all([page.waitForEvent('filechooser', { timeout }), handle.click({ timeout })]);
    await chooser.setFiles(path);
  },
  describe: ({ target, value }) => `Upload ${quoted(value)} to ${describeTarget(target)}`,
  export({ target, value }, js) {
    // A file input is often hidden behind a styled button.
    const input = js.locator(target, { isField: true }).replace(/\.filter\(\{ visible: true \}\)$/, '');
    return [`await ${input}.setInputFiles(${js.text(value)});`];
  },
});
