import type { BrowserEnvironment } from '../../engine/browser/environment.js';
import { BrowserPool } from '../../engine/browser/pool.js';
import { findBrowser } from '../../worker/find-browser.js';
import { openProject, type Project } from '../../worker/project.js';
import { progress } from './output.js';

/** The project's browser, with a window, for the commands in which a person does the driving. */
export async function withVisibleBrowser<T>(
  root: string,
  work: (browserEnv: BrowserEnvironment, project: Project) => Promise<T>,
): Promise<T> {
  const project = await openProject(root, process.env, { onProgress: progress });
  let pool: BrowserPool | undefined;
  try {
    const browserEnv = await project.browserEnv();
    const search = { env: project.env, setting: project.settings.browser.path, window: true, onProgress: progress };
    pool = new BrowserPool({
      ...browserEnv.pool.options,
      executablePath: () => findBrowser(search),
      headless: false,
      spares: 0,
    });
    return await work({ ...browserEnv, pool }, project);
  } finally {
    await pool?.close();
    await project.close();
  }
}
