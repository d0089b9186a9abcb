import { defineAction } from './action.js';
import { NO_KEYS } from './keys.js';

export const back = defineAction({
  name: 'back',
  keys: NO_KEYS,
  traits: ['loadsPage'],
  onPage: (_, tab) => tab.goBack(),
  describe: () => 'Go back',
  export: () => ['await page.goBack();'],
});
