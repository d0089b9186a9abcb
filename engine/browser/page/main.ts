// The script that Belay adds to every frame, before the page's own scripts. It is bundled to dist/page-script.js.

import { watch } from './activity.js';
import { watchAim } from './aim.js';
import { api } from './api.js';
import { forget } from './dom.js';
import { watchLeaving } from './leaving.js';
import { defineAliases } from './own-properties.js';

if (!Object.hasOwn(window, '__belay')) {
  defineAliases();
  watchAim();
  watch();
  watchLeaving();
  Object.defineProperty(window, '__belay', {
    value: (method: keyof typeof api, args: unknown[]): unknown => {
      forget();
      return Reflect.apply(api[method], undefined, args);
    },
  });
}
