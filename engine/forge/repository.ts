import { UsageError } from '../errors.js';
import { type Files, isCatalogPath } from '../skill/files.js';
import { cloneSource } from './clone.js';
import { accessFrom, type ForgeSettings } from './github/access.js';
import type { Source } from './source.js';

export interface RepositoryOptions {
  stateDir: string;
  settings?: ForgeSettings;
  env?: NodeJS.ProcessEnv;
}

/** Enough for production, the commit before it, and a proposal with its base. */
const COMMITS_KEPT = 4;

/** What is approved: the commits of the user's repository, read from GitHub when it is set up, else from the clone. */
export class Repository {
  private readonly commits = new Map<string, Promise<Files>>();
  private lastBlobs = new Map<string, Uint8Array>();

  constructor(
    readonly root: string,
    readonly stateDir: string,
    private readonly source: Source,
  ) {}

  defaultBranch(): Promise<string> {
    return this.source.defaultBranch();
  }

  /** The default branch's commit. GitHub's answer may be half a minute old, unless `fresh` is set. */
  head({ fresh = false } = {}): Promise<string> {
    return this.source.head(fresh);
  }

  async resolve(ref: string): Promise<string> {
    const commit = await this.source.resolve(ref);
    if (!commit) throw new UsageError(`"${ref}" is not a branch, tag or commit of this repository.`);
    return commit;
  }

  /** The catalog's files at a commit. Callers share the map, and a file that has not changed keeps its identity. */
  read(commit: string): Promise<Files> {
    const files =
      this.commits.get(commit) ??
      this.load(commit).catch((error) => {
        this.commits.delete(commit);
        throw error;
      });
    this.commits.delete(commit);
    this.commits.set(commit, files);
    for (const old of [...this.commits.keys()].slice(0, -COMMITS_KEPT)) this.commits.delete(old);
    return files;
  }

  private async load(commit: string): Promise<Files> {
    const entries = [...(await this.source.list(commit))].filter(([path]) => isCatalogPath(path));
    const known = this.lastBlobs;
    const fetched = await this.source.blobs([...new Set(entries.map(([, id]) => id))].filter((id) => !known.has(id)));
    const files: Files = new Map();
    this.lastBlobs = new Map();
    for (const [path, id] of entries) {
      const content = known.get(id) ?? fetched.get(id);
      if (!content) throw new Error(`Cannot read ${path} at ${commit}: the repository lacks its content.`);
      files.set(path, content);
      this.lastBlobs.set(id, content);
    }
    return files;
  }
}

export async function openRepository(root: string, options: RepositoryOptions): Promise<Repository> {
  const { stateDir, settings = {}, env = process.env } = options;
  const clone = cloneSource(root, settings.defaultBranch);
  const access = accessFrom(settings, env);
  if ('missing' in access) return new Repository(root, stateDir, clone);
  const { GitHubSource } = await import('./github/source.js');
  return new Repository(root, stateDir, new GitHubSource(access, clone, stateDir, settings.defaultBranch));
}
