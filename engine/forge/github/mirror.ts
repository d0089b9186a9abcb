// A bare repository in the state directory that keeps what has been read from GitHub.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { askGit, git, readBlobs } from '../git.js';

const FETCH_WAIT_MS = 300_000;

export class Mirror {
  constructor(private readonly path: string) {}

  async read(ids: string[]): Promise<Map<string, Uint8Array>> {
    return existsSync(this.path) ? readBlobs(this.path, ids) : new Map();
  }

  async add(blobs: Uint8Array[]): Promise<void> {
    if (blobs.length === 0) return;
    await this.create();
    const input = Buffer.concat(blobs.flatMap((blob) => [Buffer.from(`blob\ndata ${blob.length}\n`), blob]));
    await git(this.path, ['fast-import', '--quiet'], { input });
  }

  /** Tries to fetch a branch's newest commit. The token goes by the environment, so it is in no file and no process list. */
  async fetch(url: string, branch: string, token: string): Promise<void> {
    await this.create();
    const env = {
      GIT_CONFIG_COUNT: '2',
      GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
      GIT_CONFIG_KEY_1: 'credential.helper',
      GIT_CONFIG_VALUE_1: '',
    };
    const args = ['fetch', '--quiet', '--depth=1', '--no-tags', url, `+refs/heads/${branch}:refs/heads/fetched`];
    await askGit(this.path, args, { env, timeoutMs: FETCH_WAIT_MS });
  }

  /** Made aside and moved into place, so that no crash and no second process sees half a repository. */
  private async create(): Promise<void> {
    if (existsSync(this.path)) return;
    await mkdir(dirname(this.path), { recursive: true });
    const draft = await mkdtemp(`${this.path}-`);
    await git(draft, ['init', '--quiet', '--bare']);
    await rename(draft, this.path).catch(() => rm(draft, { recursive: true, force: true }));
  }
}
