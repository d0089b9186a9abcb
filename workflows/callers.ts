// For the user's own Temporal workflows, as `belay-skills/workflow`. Their workers need nothing else of Belay's.
import { executeChild, uuid4 } from '@temporalio/workflow';
import { PRIORITY, type RunRequest, type RunResult } from './messages.js';
import { namesOf } from './names.js';
import type { run } from './run.js';

export type { Approval, RunResult } from './messages.js';

export interface SkillCall<Given> extends Omit<RunRequest, 'skill' | 'key' | 'inputs'> {
  /** `project` in belay.yaml. */
  project: string;
  inputs?: Given;
  /** By default, one that is unique to this call. Give your own if the calling workflow may itself be retried. */
  key?: string;
}

/** Runs a skill as a child workflow on Belay's workers, in the same namespace. A broken skill is a result. */
export function runSkill<Output = RunResult['output'], Given extends RunRequest['inputs'] = RunRequest['inputs']>(
  skill: string,
  { project, key = uuid4(), ...call }: SkillCall<Given>,
): Promise<RunResult<Output>> {
  const names = namesOf(project);
  return executeChild<typeof run>('run', {
    workflowId: names.run(skill, key),
    taskQueue: names.queues.control,
    args: [{ skill, key, ...call }],
    priority: { priorityKey: PRIORITY.run },
    // Terminated, a run could not record whether its effect happened.
    parentClosePolicy: 'REQUEST_CANCEL',
  }) as Promise<RunResult<Output>>;
}
