import { type EmbeddedServer, type ServerOptions, startEmbeddedServer } from '../../worker/embedded-server.js';
import { testEnv } from './cli.js';

/** A real server for one test file. Pass its `env` to commands and to `connect`, and give each repository its own project name. */
export async function startTemporal(
  options: Partial<ServerOptions> = {},
): Promise<EmbeddedServer & { env: NodeJS.ProcessEnv }> {
  const server = await startEmbeddedServer({ env: testEnv(), ...options });
  return { ...server, env: testEnv({ TEMPORAL_ADDRESS: server.address }) };
}
