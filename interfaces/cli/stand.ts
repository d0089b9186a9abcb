// What `belay up` and `belay worker` share: a worker that stays until it is told to stop.
import type { Project } from '../../activities/project.js';
import type { Endpoint } from '../../worker/connection.js';
import type { Belay } from '../client/types.js';
import { aborted, interruption } from './interrupt.js';
import { progress } from './output.js';

export interface Standing {
  /** With none, the embedded server is started. */
  endpoint(project: Project): Promise<Endpoint | undefined>;
  /** Called once the worker is running. What it returns is closed first. */
  serve(belay: Belay, address: string): Promise<{ close(): unknown } | undefined>;
}

export async function stand({ endpoint, serve }: Standing): Promise<void> {
  const signal = interruption();
  const { openProject } = await import('../../worker/project.js');
  const { belayOf } = await import('../client/belay.js');
  const project = await openProject(process.cwd(), process.env, { onProgress: progress, logLevel: 'info' });
  const belay = belayOf(project);
  try {
    const given = await endpoint(project);
    const service = await (await import('../../worker/service.js')).startService(project, given, progress);
    try {
      const server = await serve(belay, service.address);
      await Promise.race([aborted(signal), service.failed]).finally(() => server?.close());
    } finally {
      await service.stop();
    }
  } finally {
    await belay.close();
  }
}
