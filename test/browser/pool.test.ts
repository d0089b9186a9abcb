import { expect, onTestFinished, test } from 'vitest';
import { BrowserPool, type PoolOptions } from '../../engine/browser/pool.js';
import { SetupError } from '../../engine/errors.js';
import { runStep } from '../../engine/replay/interpreter.js';
import { replay } from '../../engine/replay/replay.js';
import { executablePath, read, setScene } from './scene.js';

const { site, browserEnv, skill } = await setScene();
const STOP = { inputs: {}, effects: { mode: 'stop' } } as const;

function poolWith(options: Partial<PoolOptions>): BrowserPool {
  const pool = new BrowserPool({ executablePath, ...options });
  onTestFinished(() => pool.close());
  return pool;
}

test("each run has a fresh context in its playbook's environment, and a lost browser is an error that the next run outlives", async () => {
  site.routes['/'] =
    `<p id="out"></p><script>out.textContent = [localStorage.length, innerWidth, navigator.language]; localStorage.seen = 1</script>`;
  const german = skill([read('#out')], {}, { environment: { viewport: { width: 700, height: 500 }, locale: 'de-DE' } });
  expect((await replay(browserEnv, skill([read('#out')]), STOP)).output.result).toBe('0,1280,en-US');
  const crashing = replay(browserEnv, german, {
    ...STOP,
    intercept: async (session, step) => {
      const running = runStep(session, step);
      const [outcome] = await Promise.all([running, session.context.browser()?.close()]);
      return outcome;
    },
  });
  await expect(crashing).rejects.toThrow('crashed or was closed');
  expect((await replay(browserEnv, german, STOP)).output.result).toBe('0,700,de-DE');
});

test('a browser is replaced after serving its share, once its last run is over', async () => {
  const pool = poolWith({ recycleAfter: 1, spares: 0 });
  const [first, second] = [await pool.acquire(), await pool.acquire()];
  const browsers = [first, second].map(({ context }) => context.browser());
  expect(browsers.map((browser) => browser?.isConnected())).toEqual([true, true]);
  first.release();
  await pool.idle();
  expect(browsers.map((browser) => browser?.isConnected())).toEqual([false, true]);
});

test('a missing browser is named, with the remedy', async () => {
  const acquiring = poolWith({ executablePath: `${browserEnv.root}/no-browser` }).acquire();
  await expect(acquiring).rejects.toThrow(SetupError);
  await expect(acquiring).rejects.toThrow('BELAY_BROWSER_PATH');
});
