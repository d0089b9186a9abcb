// The applications are installed once, from npm and conda-forge, into APPS_CACHE or the temporary folder.
import { expect, it } from 'vitest';
import { loadApps } from '../../bench/apps/corpus.mjs';
import { compareApp } from '../../bench/apps/differential.mjs';
import { setScene } from '../browser/scene.js';

const { browserEnv } = await setScene();

it("imports Playwright's locator for each of 2,000 elements of real applications to a target that finds it", {
  timeout: 900_000,
}, async () => {
  const rows = [];
  for (const app of await loadApps([])) rows.push(...(await compareApp(browserEnv, app, 330)));
  expect(rows.filter(({ same }) => !same)).toEqual([]);
  expect(rows.length).toBeGreaterThanOrEqual(2000);
  // Keeping every locator as it came would agree with Playwright too, and leave nothing to heal by.
  expect(rows.filter(({ target }) => target.locator).length).toBeLessThan(rows.length / 4);
});
