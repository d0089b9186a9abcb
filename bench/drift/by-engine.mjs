// Belay as judge.mjs calls it, without the command line, git and Temporal. It is quicker, and says what a miss tried.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BrowserPool } from '../../dist/engine/browser/pool.js';
import { adopt } from '../../dist/engine/import/adopt.js';
import { convertRecording } from '../../dist/engine/import/convert.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { resolveInputs } from '../../dist/engine/skill/inputs.js';
import { findBrowser } from '../../dist/worker/find-browser.js';
import { heal } from '../heal.mjs';

export const pool = new BrowserPool({ executablePath: await findBrowser({ env: process.env }) });

export function byEngine({ id, goal, result }, folder) {
  const browserEnv = { pool, env: {}, root: folder };
  const keep = (name, data) => writeFileSync(join(folder, `${name}.json`), JSON.stringify(data, null, 2));
  let skill;
  let baseline;
  let lastRun;

  return {
    async import(recording) {
      const options = { name: id, goal, outputs: { result: result.selectorOld }, sandbox: true };
      const adopted = await adopt(browserEnv, convertRecording(`${id}.json`, recording, options)).catch(
        (error) => error,
      );
      ({ skill, baseline } = adopted);
      if (skill) keep('skill', skill);
      return { ok: !!skill, why: adopted.message };
    },
    async run(version = skill) {
      const inputs = resolveInputs(version.contract, {});
      const { outcome, output, failure } = await replay(browserEnv, version, { inputs, effects: { mode: 'stop' } });
      lastRun = { inputs, failure };
      return { outcome, output, why: failure?.message };
    },
    async heal() {
      const { candidate, rung, cause, detail } = await heal(browserEnv, skill, lastRun, baseline);
      if (candidate) {
        keep('fix', candidate);
        return { outcome: 'proposed', rung, fix: candidate };
      }
      return { outcome: 'needs-human', why: `${lastRun.failure?.message} ${cause}: ${detail}` };
    },
  };
}
