import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SetupError } from '../engine/errors.js';
import { cacheDir, install, isProgram, onPath, type Search } from './programs.js';

const REMEDY =
  'Install the Temporal CLI (brew install temporal, or the temporalio-cli package of conda-forge), ' +
  'set BELAY_TEMPORAL_PATH to it, or set TEMPORAL_ADDRESS to a running server.';

const condaPrefix = (env: NodeJS.ProcessEnv): string => join(cacheDir(env), 'temporal-conda');
const downloadDir = (env: NodeJS.ProcessEnv): string => join(cacheDir(env), 'temporal');

/** Looks in BELAY_TEMPORAL_PATH, PATH and Belay's cache. Installs nothing. */
export function installedTemporal(env: NodeJS.ProcessEnv): string | undefined {
  const chosen = env.BELAY_TEMPORAL_PATH;
  if (chosen && !isProgram(chosen)) throw new SetupError(`There is no Temporal CLI at ${chosen}.`, REMEDY);
  const downloads = existsSync(downloadDir(env)) ? readdirSync(downloadDir(env)) : [];
  const cached = [
    join(condaPrefix(env), 'bin', 'temporal'),
    join(condaPrefix(env), 'Library', 'bin', 'temporal.exe'),
    ...downloads.filter((name) => !name.endsWith('.downloading')).map((name) => join(downloadDir(env), name)),
  ];
  return chosen || (onPath(['temporal'], env) ?? cached.find(isProgram));
}

async function installWithConda({ env, onProgress }: Search): Promise<string | undefined> {
  const conda = onPath(['micromamba', 'mamba', 'conda'], env);
  if (!conda) return undefined;
  onProgress?.('No Temporal server found. Installing it from conda-forge, once…');
  return install(conda, ['create', '-y', '-p', condaPrefix(env), '-c', 'conda-forge', 'temporalio-cli'], env);
}

/** The SDK downloads the CLI only as part of starting a server, so one is started and stopped. */
async function downloadWithSdk({ env, onProgress }: Search): Promise<string | undefined> {
  onProgress?.('No Temporal server found. Downloading it, once…');
  try {
    mkdirSync(downloadDir(env), { recursive: true });
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = { type: 'cached-download', downloadDir: downloadDir(env) } as const;
    await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();
    return undefined;
  } catch (error) {
    return messageOf(error).split('\n')[0];
  }
}

/** The Temporal CLI, which holds the embedded server: an installed one, or else a new one in Belay's cache. */
export async function findTemporal(search: Search): Promise<string> {
  const failures: string[] = [];
  let found = installedTemporal(search.env);
  for (const obtain of [installWithConda, downloadWithSdk]) {
    if (found) break;
    const failure = await obtain(search);
    if (failure) failures.push(failure);
    found = installedTemporal(search.env);
  }
  if (!found) throw new SetupError(`No Temporal server was found or installed (${failures.join('; ')}).`, REMEDY);
  return found;
}
