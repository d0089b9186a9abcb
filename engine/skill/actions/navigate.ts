import { z } from 'zod';
import { defineAction } from './action.js';

export const navigate = defineAction({
  name: 'navigate',
  keys: { url: z.string() },
  traits: ['loadsPage', 'opensAddress'],
  onPage: ({ url }, tab) => tab.open(url),
  describe: ({ url }) => `Open ${url}`,
  export: ({ url }, js) => [
    `await page.goto(${url.startsWith('/') ? `new URL(${js.text(url)}, start).href` : js.text(url)});`,
  ],
});
