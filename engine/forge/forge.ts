import { accessFrom, type ForgeSettings } from './github/access.js';
import { LocalForge } from './local.js';
import type { Forge } from './proposal.js';
import type { Repository } from './repository.js';

/** GitHub when a repository and a credential are both set, and local branches otherwise. */
export async function openForge(
  repository: Repository,
  settings: ForgeSettings,
  env: NodeJS.ProcessEnv,
): Promise<Forge> {
  const access = accessFrom(settings, env);
  if ('missing' in access) return new LocalForge(repository, `For pull requests, set ${access.missing}.`);
  const { GitHubForge } = await import('./github/forge.js');
  return new GitHubForge(repository, access);
}
