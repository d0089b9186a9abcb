// Brings a fresh clone to the point where Belay can run: packages, the build, a browser and the Temporal server.
// It uses Node alone, because it runs before any package is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function stop(message) {
  console.error(message);
  process.exit(1);
}

function run(doing, command, args) {
  console.error(doing);
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (status !== 0) stop(`That failed. Run "${[command, ...args].join(' ')}" to see why.`);
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 12))
  stop(`Belay needs Node 20.12 or later, and this is ${process.version}.`);
if (spawnSync('git', ['--version']).status !== 0) stop('Belay needs git. Install it, and run this again.');

const installed = 'node_modules/.package-lock.json';
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync('package-lock.json').mtimeMs) {
  run('Installing packages…', 'npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
}
run('Building…', 'node', ['scripts/build.mjs']);

const { findBrowser } = await import('../dist/worker/find-browser.js');
const { findTemporal } = await import('../dist/worker/find-temporal.js');
const search = { env: process.env, onProgress: (message) => console.error(message) };
try {
  console.error(`Browser: ${await findBrowser(search)}`);
  console.error(`Temporal: ${await findTemporal(search)}`);
} catch (error) {
  stop(error.message);
}
