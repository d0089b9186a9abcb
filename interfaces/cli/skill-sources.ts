import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../engine/errors.js';
import { readSkillSource, type SkillSource } from '../../engine/forge/skill-source.js';
import { parseSettings } from '../../engine/skill/catalog.js';
import type { Files } from '../../engine/skill/files.js';
import { progress } from './output.js';

/** The repository that --from names, or else those of belay.yaml. */
export async function readSources(
  from: string | undefined,
  { root, files }: { root: string; files: Files },
): Promise<SkillSource[]> {
  const addresses = from ? [existsSync(from.split('#')[0] ?? '') ? resolve(from) : from] : parseSettings(files).sources;
  if (addresses.length === 0)
    throw new UsageError('Name a git repository with --from, or list some under sources in belay.yaml.');
  progress(`Reading ${from ? 'the repository' : 'the sources'}`);
  return Promise.all(addresses.map((address) => readSkillSource(address, root)));
}
