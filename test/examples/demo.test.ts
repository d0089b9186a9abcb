import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../engine/package-root.js';
import { testEnv } from '../harness/cli.js';

test('the demo heals the redesign, ignores the GitHub of whoever runs it, and cleans up', {
  timeout: 600_000,
}, async () => {
  const scratch = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const env = testEnv({
    TMPDIR: scratch,
    GITHUB_TOKEN: 'unused',
    GITHUB_REPOSITORY: 'acme/skills',
    GITHUB_API_URL: 'not an address',
  });
  const { stdout } = await promisify(execFile)(process.execPath, [packagePath('examples/demo/main.mjs'), '--once'], {
    env,
  });

  expect(stdout).toMatch(/│ -.*Get quote/);
  expect(stdout).toMatch(/│ \+.*Calculate price/);
  expect(stdout.match(/total = £17\.89, in .* with 0 model calls/g)).toHaveLength(2);
  expect(stdout).toContain('The site has had no order.');
  expect(readdirSync(scratch).filter((name) => name.startsWith('belay-demo'))).toEqual([]);
});
