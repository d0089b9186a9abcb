import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The apps and Puppeteer Replay are needed only by the benchmarks, so they are installed when one is first run. */
export function installCorpus(set = '.') {
  const cwd = join(import.meta.dirname, set);
  if (existsSync(join(cwd, 'node_modules'))) return;
  console.error('Installing the apps of the drift corpus…');
  const args = ['install', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund', '--loglevel=error'];
  // Old and new releases stand side by side, each as a prebuilt bundle, so their peers need not agree.
  execFileSync('npm', [...args, '--legacy-peer-deps'], { cwd, stdio: ['ignore', 2, 2] });
}
