import { BrowserPool } from '../../engine/browser/pool.js';
import type { Anchors } from '../../engine/skill/anchors.js';
import type { Skill } from '../../engine/skill/skill.js';
import { takeAnchors } from '../../engine/verify/take-anchors.js';
import { findBrowser } from '../../worker/find-browser.js';

/** The fingerprints that an import would take of a skill's steps, or of its login's, as the site is now. */
export async function anchorsOf(given: Skill, env: NodeJS.ProcessEnv, { inLogin = false } = {}): Promise<Anchors> {
  const pool = new BrowserPool({ executablePath: await findBrowser({ env }), spares: 0 });
  try {
    const anchors = await takeAnchors({ pool, env, root: process.cwd() }, given, { inLogin });
    if (typeof anchors === 'string') throw new Error(anchors);
    return anchors;
  } finally {
    await pool.close();
  }
}
