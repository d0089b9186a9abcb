// Imports a few lines of a Playwright script, which begins by opening the site's front page.
import { type AdoptOptions, adopt } from '../../engine/import/adopt.js';
import { convertRecording } from '../../engine/import/convert.js';
import type { DraftOptions } from '../../engine/import/draft.js';
import type { Scene } from '../browser/scene.js';

export const press = (name: string) => `getByRole('button', { name: '${name}' }).click()`;
export const enter = (label: string, value: string) => `getByLabel('${label}').fill('${value}')`;

export function scriptOf(origin: string, lines: string[]): string {
  return [`goto('${origin}/')`, ...lines].map((line) => `await page.${line};`).join('\n');
}

export function importer({ site, browserEnv }: Scene) {
  return (lines: string[], options: Partial<DraftOptions> & AdoptOptions = {}) =>
    adopt(
      browserEnv,
      convertRecording('job.js', scriptOf(site.origin, lines), { name: 'job', outputs: { out: '#out' }, ...options }),
      options,
    );
}
