// A run that a person watches is done by their own process, on a server of its own, even while other workers run.
// The store still holds its approvals, intents and result. Only a key can tie it to a run elsewhere.
import type { Project } from '../activities/project.js';
import { UsageError } from '../engine/errors.js';
import { configuredEndpoint, connectClient, findEndpoint } from './connection.js';

/** Refuses a key whose run another worker has, or may have had without this store knowing of it. */
export async function requireKeyFree(project: Project, skill: string, key: string): Promise<void> {
  const remedy = 'Leave out --key, or --headed, --step, --trace and --step-timeout.';
  if (configuredEndpoint(project) && !/^postgres/.test(project.settings.store.database ?? '')) {
    throw new UsageError(
      `This run would be done here, and without a shared store.database it cannot tell whether a worker has used the key "${key}". ${remedy}`,
    );
  }
  const endpoint = await findEndpoint(project);
  if (!endpoint) return;
  const client = await connectClient(endpoint);
  try {
    const { status } = await client.workflow.getHandle(project.names.run(skill, key)).describe();
    if (status.name === 'RUNNING') throw new UsageError(`Another worker has the run with the key "${key}". ${remedy}`);
  } catch (error) {
    if ((error as Error).name !== 'WorkflowNotFoundError') throw error;
  } finally {
    await client.connection.close();
  }
}
