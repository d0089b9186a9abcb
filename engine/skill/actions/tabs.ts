import { z } from 'zod';
import { ordinal } from '../describe-target.js';
import { defineAction } from './action.js';
import { NO_KEYS } from './keys.js';

export const closeTab = defineAction({
  name: 'close-tab',
  keys: NO_KEYS,
  traits: ['passive'],
  onPage: (_, tab) => tab.closeTab(),
  describe: () => 'Close the tab',
  export: () => ['await page.close();', 'page = tabs.findLast((tab) => !tab.isClosed());'],
});

export const switchTab = defineAction({
  name: 'switch-tab',
  keys: { tab: z.number().int().describe('From 0, as opened.') },
  traits: ['passive'],
  onPage: async (step, tab) => tab.switchTab(step.tab),
  describe: ({ tab }) => `Switch to the ${ordinal(tab)} tab`,
  export: ({ tab }) => [`page = tabs.at(${tab});`],
});
