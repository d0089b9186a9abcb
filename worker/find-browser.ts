import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { SetupError } from '../engine/errors.js';
import { install, isProgram, onPath, type Search } from './programs.js';

export interface BrowserSearch extends Search {
  /** `browser.path` of belay.yaml. */
  setting?: string;
  /** A person will look at it. Otherwise the headless shell is preferred, since each session costs it far less. */
  window?: boolean;
}

const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge', 'chrome'];
const USUAL_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];
const REMEDY =
  'Install Chromium or Chrome (on Debian: apt-get install chromium chromium-headless-shell), ' +
  'or set BELAY_BROWSER_PATH to its executable.';

const playwright = (): string => dirname(createRequire(import.meta.url).resolve('playwright/package.json'));

/** Playwright keeps its shell in a folder beside its Chromium, and has no call that names it. */
function shellsBeside(chromium: string): string[] {
  const folder = chromium.replace(/chromium-(\d+)[\\/].*$/, 'chromium_headless_shell-$1');
  if (folder === chromium || !existsSync(folder)) return [];
  const program = process.platform === 'win32' ? 'chrome-headless-shell.exe' : 'chrome-headless-shell';
  return readdirSync(folder).map((platform) => join(folder, platform, program));
}

/** Asked of a child process, so that looking for a browser does not load Playwright into this one. */
async function playwrightsOwn(env: NodeJS.ProcessEnv, window?: boolean): Promise<string | undefined> {
  const script = 'require(process.argv[1]).chromium.executablePath()';
  const chromium = (await promisify(execFile)(process.execPath, ['-p', script, playwright()], { env })).stdout.trim();
  return [...(window ? [] : shellsBeside(chromium)), chromium].find(isProgram);
}

/** Looks in the environment, the setting, PATH, the usual places and Playwright's cache. Installs nothing. */
export async function installedBrowser(
  env: NodeJS.ProcessEnv,
  setting?: string,
  window?: boolean,
): Promise<string | undefined> {
  const chosen = env.BELAY_BROWSER_PATH || setting;
  if (chosen && !isProgram(chosen)) throw new SetupError(`There is no browser at ${chosen}.`, REMEDY);
  if (chosen && !(window && /headless[-_]shell/.test(chosen))) return chosen;
  const names = window ? NAMES : [...SHELLS, ...NAMES];
  return onPath(names, env) ?? USUAL_PLACES.find(isProgram) ?? (await playwrightsOwn(env, window));
}

/** An installed browser, or else Playwright's download of Chromium. */
export async function findBrowser({ env, setting, window, onProgress }: BrowserSearch): Promise<string> {
  const installed = await installedBrowser(env, setting, window);
  if (installed) return installed;

  onProgress?.('No browser found. Downloading Chromium, once…');
  const args = [join(playwright(), 'cli.js'), 'install', window ? '--no-shell' : '--only-shell', 'chromium'];
  const failure = await install(process.execPath, args, env);
  const downloaded = await playwrightsOwn(env, window);
  if (!downloaded) throw new SetupError(`No browser was found, and the download failed (${failure}).`, REMEDY);
  return downloaded;
}
