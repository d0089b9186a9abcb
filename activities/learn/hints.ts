import { Context } from '@temporalio/activity';
import { messageOf } from '../../engine/errors.js';
import { LEARN_MESSAGES } from '../../workflows/learn/messages.js';
import type { Project } from '../project.js';

/** Longer than a workflow takes to move to another worker. A query waits for as long as no worker has it. */
const QUERY_LIMIT_MS = 5_000;

/**
 * Lets a doer in the middle of an attempt ask its workflow for the hints so far. `known` are those that the activity
 * began with. If the workflow cannot answer, the attempt goes on, and a new hint is read at a later turn.
 */
export function hintReader({ log }: Project, known: string[] = []): () => Promise<string[]> {
  const { client, info } = Context.current();
  const { workflowId = '', runId } = info.workflowExecution ?? {};
  const loop = client.workflow.getHandle(workflowId, runId);
  let hints = known;
  return async () => {
    try {
      hints = await client.withDeadline(Date.now() + QUERY_LIMIT_MS, () => loop.query<string[]>(LEARN_MESSAGES.hints));
    } catch (error) {
      log.warn({ workflowId, reason: messageOf(error) }, 'The hints could not be read.');
    }
    return hints;
  };
}
