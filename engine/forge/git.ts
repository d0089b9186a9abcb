// Git's plumbing. Nothing here reads or writes a working tree.
import { execFile } from 'node:child_process';
import { SetupError, UsageError } from '../errors.js';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
}

export class GitError extends Error {
  override readonly name = 'GitError';
}

// Git sets these for its hooks. Inherited, they would point a command at the user's index or at another repository.
const UNSET = { GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined };

function gitBytes(cwd: string, args: string[], { input, env, timeoutMs }: GitOptions = {}): Promise<Buffer> {
  const environment = { ...process.env, ...UNSET, GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C', ...env };
  const options = { env: environment, encoding: 'buffer', maxBuffer: 2 ** 30, timeout: timeoutMs } as const;
  return new Promise((resolve, reject) => {
    const child = execFile('git', ['-C', cwd, ...args], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === 'ENOENT') reject(new SetupError('git is not on PATH.', 'Install git.'));
      else if (stderr.includes('not a git repository')) {
        reject(new UsageError(`${cwd} is not in a git repository. Run "belay init" to make one.`));
      } else reject(new GitError(`git ${args[0]} failed: ${stderr.toString().trim() || error.message}`));
    });
    // A command that ends before reading its input reports that through its exit code.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().trimEnd();
}

/** For commands that answer "no" by failing. */
export function askGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(cwd, args, options).catch((error) => {
    if (error instanceof GitError) return undefined;
    throw error;
  });
}

export function commitOf(cwd: string, ref: string): Promise<string | undefined> {
  return askGit(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
}

/** The content of each blob that the repository has, by its id, through one process. */
export async function readBlobs(cwd: string, ids: string[]): Promise<Map<string, Uint8Array>> {
  const blobs = new Map<string, Uint8Array>();
  if (ids.length === 0) return blobs;
  const output = await gitBytes(cwd, ['cat-file', '--batch', '--buffer'], { input: `${ids.join('\n')}\n` });
  for (let at = 0; at < output.length; ) {
    const end = output.indexOf(10, at);
    const [id = '', , size] = output.toString('latin1', at, end).split(' ');
    at = end + 1;
    if (size === undefined) continue;
    blobs.set(id, output.subarray(at, at + Number(size)));
    at += Number(size) + 1;
  }
  return blobs;
}

/** The top of the repository that holds `cwd`. */
export function findRoot(cwd: string): Promise<string> {
  return git(cwd, ['rev-parse', '--show-toplevel']);
}
