import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';

/** Contents by path. An object is written as JSON or YAML, by the file's name; null removes the path. */
export type Contents = Record<string, string | Uint8Array | object | null>;

export interface ScratchRepository {
  root: string;
  git(...args: string[]): string;
  write(files: Contents): void;
  /** Writes the files, commits everything, and returns the commit. */
  commit(files?: Contents, message?: string): string;
  remove(): void;
}

/** A git repository in a temporary folder, on `main`. With files, they are its first commit. */
export function scratchRepository(files?: Contents): ScratchRepository {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-test-')));
  const git = (...args: string[]): string =>
    execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();

  function write(contents: Contents): void {
    for (const [name, content] of Object.entries(contents)) {
      const path = join(root, name);
      if (content === null) {
        rmSync(path, { recursive: true, force: true });
        continue;
      }
      mkdirSync(dirname(path), { recursive: true });
      if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(path, content);
      else if (name.endsWith('.json')) writeFileSync(path, JSON.stringify(content));
      else writeFileSync(path, stringify(content, { aliasDuplicateObjects: false }));
    }
  }

  function commit(contents: Contents = {}, message = 'Change the skills'): string {
    write(contents);
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '-m', message);
    return git('rev-parse', 'HEAD');
  }

  git('init', '-q', '-b', 'main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('config', 'commit.gpgsign', 'false');
  if (files) commit({ '.gitignore': '.belay/\n', ...files }, 'Add the skills');
  return { root, git, write, commit, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }) };
}
