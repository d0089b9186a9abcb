// Finds what an address names, or ends the request with 404.
import { WorkflowNotFoundError } from '@temporalio/client';
import { HTTPException } from 'hono/http-exception';
import type { Belay } from '../../client/types.js';

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new HTTPException(404, { message: `There is no ${what}.` });
  return value;
}

/** The workflow of a run whose id is "skill/key". A run has one from its start, and a record only from its end. */
export async function describeRun(
  belay: Belay,
  id: string,
): Promise<{ workflowId: string; state: string } | undefined> {
  const [skill = '', ...key] = id.split('/');
  if (key.length === 0) return undefined;
  const workflowId = belay.project.names.run(skill, key.join('/'));
  try {
    const { status } = await (await belay.temporal()).workflow.getHandle(workflowId).describe();
    return { workflowId, state: status.name };
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
