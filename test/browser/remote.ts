import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BrowserContext, chromium } from 'playwright';
import { eventually } from '../harness/eventually.js';
import { executablePath } from './scene.js';

/** A Chromium with a CDP endpoint on loopback. `context` sees the pages that its clients open. */
export async function startRemoteBrowser(): Promise<{
  endpoint: string;
  context: BrowserContext;
  close(): Promise<void>;
}> {
  const profile = await mkdtemp(join(tmpdir(), 'belay-remote-'));
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: await executablePath(),
    args: ['--remote-debugging-port=0'],
  });
  const written = await eventually('its port', () =>
    readFile(join(profile, 'DevToolsActivePort'), 'utf8').catch(() => ''),
  );
  return {
    endpoint: `http://127.0.0.1:${written.split('\n')[0]}`,
    context,
    close: () => context.close().then(() => rm(profile, { recursive: true, force: true })),
  };
}
