// Keeps the stored snapshots true. To store them again: BELAY_RECORD_SNAPSHOTS=1 npx vitest run test/repair/snapshots
import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { anchorOf } from '../../engine/anchors/anchoring.js';
import { findCandidates, survey } from '../../engine/anchors/survey.js';
import { openStart } from '../../engine/replay/interpreter.js';
import { openSession } from '../../engine/replay/open-session.js';
import { setScene } from '../browser/scene.js';
import { INPUTS, PAIRS, snapshotPath, storedSnapshot } from './page-pairs.js';

const { site, browserEnv, skill } = await setScene();
/** Sizes depend on the machine's fonts. */
const without = (keys, value) =>
  JSON.parse(JSON.stringify(value, (key, item) => (keys.includes(key) ? undefined : item)));

it.each(Object.entries(PAIRS))('the stored snapshot of %s is what Chromium shows', async (name, [old, now]) => {
  const session = await openSession(browserEnv, skill([]), { inputs: INPUTS, effects: { mode: 'stop' } });
  site.routes['/'] = old;
  await openStart(session);
  const [target] = await findCandidates(session, { css: '[data-x]' });
  const anchor = await anchorOf(session, target, 'act');
  site.routes['/'] = now;
  await openStart(session);
  const controls = (await survey(session, 'controls')).map(({ frame, ...control }) => control);
  await session.close();

  if (process.env.BELAY_RECORD_SNAPSHOTS) writeFileSync(snapshotPath(name), JSON.stringify({ anchor, controls }));
  expect(without(['box'], { anchor, controls })).toEqual(without(['box'], storedSnapshot(name)));
});
