import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UsageError } from '../errors.js';
import { askGit, commitOf, git, readBlobs } from './git.js';
import { CATALOG_ROOTS, once, type Source } from './source.js';

const USUAL_NAMES = ['main', 'master', 'trunk'];

/** Never the checked-out branch as such: work in progress must not become production. */
async function findDefaultBranch(root: string): Promise<string> {
  const format = '--format=%(refname) %(symref)';
  const lines = (await git(root, ['for-each-ref', format, 'refs/heads', 'refs/remotes/origin'])).split('\n');
  const refs = new Map(lines.map((line) => line.split(' ') as [string, string | undefined]));
  const remoteDefault = refs.get('refs/remotes/origin/HEAD')?.replace('refs/remotes/origin/', '');
  const usual = USUAL_NAMES.find((name) => refs.has(`refs/heads/${name}`) || refs.has(`refs/remotes/origin/${name}`));
  const own = [...refs.keys()].flatMap((ref) => /^refs\/heads\/(?!belay\/)(.+)/.exec(ref)?.[1] ?? []);
  const name = remoteDefault || usual || (own.length === 1 ? own[0] : undefined);
  if (name) return name;
  throw new UsageError(
    own.length === 0
      ? 'This repository has no commit yet. Belay runs what the default branch holds, so commit your skills.'
      : `Cannot tell which of ${own.slice(0, 5).join(', ')} is the default branch. Set defaultBranch in belay.yaml.`,
  );
}

/** Reads the user's own clone. */
export function cloneSource(root: string, configuredBranch?: string): Source {
  const defaultBranch = once(async () => configuredBranch ?? findDefaultBranch(root));
  const gitDir = once(async () => resolve(root, await git(root, ['rev-parse', '--git-common-dir'])));
  const find = async (ref: string) => (await commitOf(root, ref)) ?? commitOf(root, `refs/remotes/origin/${ref}`);

  return {
    defaultBranch,
    resolve: find,
    blobs: (ids) => readBlobs(root, ids),

    async head() {
      const [branch, folder] = await Promise.all([defaultBranch(), gitDir()]);
      // Every run asks for this, and a loose ref, which always outranks a packed one, is read without a process.
      const loose = await readFile(resolve(folder, 'refs/heads', branch), 'utf8').catch(() => '');
      const commit =
        /^[0-9a-f]{40,64}(?=\n$)/.exec(loose)?.[0] ??
        (await commitOf(root, `refs/heads/${branch}`)) ??
        (await commitOf(root, `refs/remotes/origin/${branch}`));
      if (commit) return commit;
      throw new UsageError(`The default branch, ${branch}, has no commit yet. Commit your skills to it.`);
    },

    async list(commit) {
      const listing = await askGit(root, ['ls-tree', '-r', '-z', '--end-of-options', commit, ...CATALOG_ROOTS]);
      if (listing === undefined) {
        throw new Error(
          `This clone has no commit ${commit}. Fetch it, or let workers read GitHub: set github.repository.`,
        );
      }
      const entries = listing.matchAll(/100\d+ blob (\w+)\t([^\0]+)\0/g);
      return new Map([...entries].map(([, id = '', path = '']) => [path, id]));
    },
  };
}
