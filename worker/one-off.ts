// A server and a worker for the length of one command. The server is new, so it has no Schedules and no other work;
// what must outlast the command (records, intents, trouble that awaits a heal) is in the store.
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { Project } from '../activities/project.js';
import { embeddedEndpoint } from './connection.js';
import { startEmbeddedServer } from './embedded-server.js';

export interface OneOffOptions {
  journal?: string;
  onProgress?: (message: string) => void;
}

export async function startOneOff(
  project: Project,
  { journal, onProgress }: OneOffOptions,
): Promise<{ client: Client; stop(): Promise<void> }> {
  const database = journal && join(project.stateDir, `temporal-${encodeURIComponent(journal)}.db`);
  const starting = startEmbeddedServer({ env: project.env, database, onProgress });
  // The browser starts, and the worker's code loads, while the server does. A run meets the browser's errors itself.
  const warming = project.browserEnv().then(({ pool }) => void pool.warm().catch(() => undefined));
  const [server, { startWorker }] = await Promise.all([starting, warming.then(() => import('./worker.js'))]);
  try {
    const worker = await startWorker(project, embeddedEndpoint(server), { oneOff: true });
    return { client: worker.client, stop: () => worker.stop().finally(server.stop) };
  } catch (error) {
    await server.stop();
    throw error;
  }
}
