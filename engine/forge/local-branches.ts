// Branches in the user's clone, made through a private index so that no working tree is involved.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commitMessage, type Tip, tipOf } from './branches.js';
import { askGit, commitOf, git } from './git.js';

const AUTHOR = {
  GIT_AUTHOR_NAME: 'Belay',
  GIT_AUTHOR_EMAIL: 'belay@localhost',
  GIT_COMMITTER_NAME: 'Belay',
  GIT_COMMITTER_EMAIL: 'belay@localhost',
};

export class LocalBranches {
  constructor(private readonly root: string) {}

  async tip(branch: string): Promise<(Tip & { title: string }) | undefined> {
    const commit = await commitOf(this.root, `refs/heads/${branch}`);
    if (!commit) return undefined;
    const [header = '', title = '', ...rest] = (await git(this.root, ['cat-file', 'commit', commit])).split('\n\n');
    return { ...tipOf(commit, /^tree (\w+)/.exec(header)?.[1] ?? '', rest.join('\n\n')), title };
  }

  /** Moving a branch that some working tree has checked out would show there as uncommitted changes. */
  async isCheckedOut(branch: string): Promise<boolean> {
    return (await git(this.root, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`])) !== '';
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return (await askGit(this.root, ['merge-base', '--is-ancestor', commit, of])) !== undefined;
  }

  /** Whether `head` took in the commit, or its steps by a squash or a cherry-pick. */
  async isMerged(commit: string, base: string, head: string): Promise<boolean> {
    if (head === base) return false;
    if (await this.isAncestor(commit, head)) return true;
    const changes = (await askGit(this.root, ['diff-tree', '-r', base, commit])) ?? '';
    const blob = (/(\w+) [AM]\t.*(playbook|belay)\.yaml$/m.exec(changes) ?? /(\w+) [AM]\t/.exec(changes))?.[1];
    if (!blob) return false;
    return Boolean(await askGit(this.root, ['log', '-1', '--format=%H', `--find-object=${blob}`, `${base}..${head}`]));
  }

  async writeTree(base: string, files: ReadonlyMap<string, Uint8Array | string>): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), 'belay-index-'));
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    try {
      for (const [index, content] of [...files.values()].entries())
        await writeFile(join(folder, String(index)), content);
      const copies = [...files.keys()].map((_, index) => `${join(folder, String(index))}\n`).join('');
      const ids = (
        await git(this.root, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input: copies })
      ).split('\n');
      const input = [...files.keys()].map((path, index) => `100644 ${ids[index]}\t${path}\0`).join('');
      await git(this.root, ['read-tree', base], { env });
      await git(this.root, ['update-index', '-z', '--index-info'], { env, input });
      return await git(this.root, ['write-tree'], { env });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Makes the branch one commit on `base`. Git refuses if the branch is no longer at `from`. */
  async commit(
    branch: string,
    from: Tip | undefined,
    title: string,
    facts: { fix: string; base: string; tree: string },
  ): Promise<string> {
    const input = commitMessage(title, facts);
    const commit = await git(this.root, ['commit-tree', '--no-gpg-sign', '-p', facts.base, facts.tree], {
      input,
      env: AUTHOR,
    });
    await git(this.root, ['update-ref', '-m', title, `refs/heads/${branch}`, commit, from?.commit ?? ''], {
      env: AUTHOR,
    });
    return commit;
  }

  async delete(branch: string, from: Tip): Promise<void> {
    await git(this.root, ['update-ref', '-d', `refs/heads/${branch}`, from.commit]);
  }
}
