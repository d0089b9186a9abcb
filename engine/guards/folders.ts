// Keeps uploads and downloads inside the folders that the contract allows.
import { mkdir, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { UsageError } from '../errors.js';
import type { Contract } from '../skill/contract.js';

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The file's real path, links resolved, or undefined if that is outside every allowed folder. */
export async function allowedUpload(root: string, contract: Contract, file: string): Promise<string | undefined> {
  const folders = (contract.permissions.uploads ?? []).map((folder) => resolve(root, folder));
  const path = await realpath(resolve(root, file)).catch(() => undefined);
  // Whether a file exists is said only of the allowed folders.
  if (!path && folders.some((folder) => isInside(folder, resolve(root, file)))) {
    throw new UsageError(`There is no file ${file} to upload.`);
  }
  const real = await Promise.all(folders.map((folder) => realpath(folder).catch(() => folder)));
  if (!path || !real.some((folder) => isInside(folder, path))) return undefined;
  if (!(await stat(path)).isFile()) throw new UsageError(`${file} is not a file, so it cannot be uploaded.`);
  return path;
}

/** A contract that names no folder gets one inside Belay's own state. */
export async function downloadFolder(root: string, skillName: string, contract: Contract): Promise<string> {
  const folder = resolve(root, contract.permissions.downloads ?? join('.belay', 'downloads', skillName));
  await mkdir(folder, { recursive: true });
  return folder;
}

/** The site chooses the name, so it may hold no path and may not hide the file. */
export function safeFileName(suggested: string): string {
  const name = suggested.replace(/[\p{Cc}\p{Cf}/\\:*?"<>|]/gu, '_').replace(/^[.\s]+/, '');
  return (
    [...name]
      .slice(-60)
      .join('')
      .replace(/^[.\s]+/, '') || 'download'
  );
}
