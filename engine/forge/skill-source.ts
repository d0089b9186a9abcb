// Reads the skills of any git repository. Nothing of it is checked out or run.
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, SetupError } from '../errors.js';
import { replaceCredentials } from '../skill/credentials.js';
import { type Files, isCatalogPath } from '../skill/files.js';
import { LIMITS } from '../skill/text.js';
import { git, readBlobs } from './git.js';

const CLONE_LIMIT_MS = 120_000;

export interface SkillSource {
  /** The address, without any password. */
  source: string;
  commit: string;
  files: Files;
}

/** `address` is a git URL or a path from `root`, with #branch or #tag after it to read other than the default branch. */
export async function readSkillSource(address: string, root: string): Promise<SkillSource> {
  const [place = '', ref] = address.split('#');
  const url = existsSync(resolve(root, place)) ? pathToFileURL(resolve(root, place)).href : place;
  const hide = (text: string): string => replaceCredentials(text, () => '…');
  const folder = await mkdtemp(join(tmpdir(), 'belay-source-'));
  try {
    const branch = ref ? [`--branch=${ref}`] : [];
    await git(folder, ['clone', '--quiet', '--bare', '--depth=1', ...branch, '--', url, '.'], {
      timeoutMs: CLONE_LIMIT_MS,
    });
    const entries = (await git(folder, ['ls-tree', '-r', '-l', '-z', 'HEAD'])).split('\0').flatMap((line) => {
      const [, id, size, path = ''] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
      const wanted = isCatalogPath(path) || path.endsWith('/SKILL.md');
      return id && wanted && Number(size) <= LIMITS.otherBytes ? [{ id, path }] : [];
    });
    const blobs = await readBlobs(folder, [...new Set(entries.map(({ id }) => id))]);
    const files: Files = new Map(entries.map(({ id, path }) => [path, blobs.get(id) ?? '']));
    return { source: hide(address), commit: await git(folder, ['rev-parse', 'HEAD']), files };
  } catch (error) {
    const reason = hide(messageOf(error)).split('\n')[0];
    throw new SetupError(
      `${hide(address)} cannot be read (${reason}).`,
      'Check the address, and that git can clone it.',
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
