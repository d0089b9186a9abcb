// A repository of skills with a standing worker in this process.
import { randomUUID } from 'node:crypto';
import type { Skill } from '../../engine/skill/skill.js';
import { skillFiles } from '../../engine/skill/write.js';
import { type Belay, belayOf } from '../../interfaces/client/belay.js';
import { configuredEndpoint } from '../../worker/connection.js';
import { openProject } from '../../worker/project.js';
import { startService } from '../../worker/service.js';
import { type Contents, type ScratchRepository, scratchRepository } from './repository.js';

/** Short enough to wait for. The heartbeat stays long: a busy machine must not look like a lost worker. */
export const QUICK = {
  review: '500ms',
  coolDown: '500ms',
  probe: '500ms',
  probeMax: '1s',
  stagger: '100ms',
  jitter: '1s',
};

export function filesOf(...skills: Skill[]): Contents {
  return Object.fromEntries(skills.flatMap((skill) => [...skillFiles(skill)]));
}

/** With a project name of its own, so that it can share a server. */
export function skillRepository(skills: Skill[], settings: Record<string, unknown> = {}): ScratchRepository {
  const durations = { ...QUICK, ...(settings.durations as object) };
  const yaml = { version: 1, project: `test-${randomUUID().slice(0, 8)}`, ...settings, durations };
  return scratchRepository({ 'belay.yaml': yaml, ...filesOf(...skills) });
}

export interface Deployment {
  belay: Belay;
  close(): Promise<void>;
}

/** `env` names the server. Closing also removes the repository. */
export async function deploy(repository: ScratchRepository, env: NodeJS.ProcessEnv): Promise<Deployment> {
  const project = await openProject(repository.root, env);
  const service = await startService(project, configuredEndpoint(project));
  const belay = belayOf(project);
  return {
    belay,
    async close() {
      await service.stop();
      await belay.close();
      repository.remove();
    },
  };
}
