import { defineAction } from './action.js';
import { NO_KEYS } from './keys.js';

/** With an expectation it has nothing to do, because every step's expectation is awaited after it. */
export const wait = defineAction({
  name: 'wait',
  keys: NO_KEYS,
  traits: ['passive', 'waits', 'repeatable'],
  async onPage({ expect }, tab) {
    if (!expect) await tab.settle();
  },
  describe: () => 'Wait',
  export: ({ expect }) => (expect ? [] : ['await settle(page);']),
});
