// Finding and running other programs.
import { spawn } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export interface Search {
  env: NodeJS.ProcessEnv;
  /** Told before anything slow, such as a download. */
  onProgress?: (message: string) => void;
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function onPath(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(isProgram);
}

/** Where programs that Belay installs are kept, for all of the user's repositories. */
export function cacheDir(env: NodeJS.ProcessEnv): string {
  return env.BELAY_CACHE_DIR ?? join(env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'belay');
}

/** Runs an installer. Returns the end of what it printed if it failed, and nothing if it worked. */
export function install(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        printed = (printed + chunk).slice(-2000);
      });
    }
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code) => {
      const lines = printed.trim().split('\n');
      resolve(code === 0 ? undefined : (lines.find((line) => /error/i.test(line)) ?? lines.at(-1) ?? '').trim());
    });
  });
}
