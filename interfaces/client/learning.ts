// Learning, for the library: start a loop, follow it, send it a hint, cancel it.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, WorkflowHandle } from '@temporalio/client';
import type { Project } from '../../activities/project.js';
import { UsageError } from '../../engine/errors.js';
import type { Contract } from '../../engine/skill/contract.js';
import type { Skill } from '../../engine/skill/skill.js';
import type { LearningRecord } from '../../engine/store/records.js';
import { sendToWorkflow } from '../../worker/find-workflow.js';
import { LEARN_MESSAGES, type LearnResult } from '../../workflows/learn/messages.js';
import { rethrowPlainly } from './failures.js';
import { type LearnTask, planLearning } from './learning-plan.js';

export type { LearnResult };

export interface LearnOptions extends LearnTask {
  /** Shown the drafted contract. Without it, the contract is accepted, and is reviewed with the proposal. */
  confirm?(contract: Contract): Promise<boolean>;
  /** Called whenever the loop's record has changed. */
  onProgress?(record: LearningRecord): void;
  /** Cancels the loop. Its progress is kept, and its result still arrives. */
  signal?: AbortSignal;
}

export interface LearningHandle {
  id: string;
  workflowId: string;
  result(): Promise<LearnResult>;
}

interface Connection {
  readonly project: Project;
  temporal(): Promise<Client>;
}

/** The pause before the workflow is asked again, after a request that failed. */
const RETRY_MS = 1_000;
const MAX_HINT_LENGTH = 2000;

/** False if the loop's workflow is not running, as when its command was killed. */
function sendToLoop(
  project: Project,
  { skill, id, workflowId = project.names.learn(skill, id) }: LearningRecord,
  send: (workflow: WorkflowHandle) => Promise<unknown>,
): Promise<boolean> {
  return sendToWorkflow(project, workflowId, send);
}

/** Shows each change of the loop's record, and has its drafted contract confirmed, until the workflow has ended. */
async function follow(
  { store }: Project,
  id: string,
  workflow: WorkflowHandle,
  ended: Promise<unknown>,
  { onProgress, confirm }: Pick<LearnOptions, 'onProgress' | 'confirm'>,
): Promise<void> {
  let shown = '';
  async function show(): Promise<void> {
    const record = await store.learnings.get(id);
    if (record && JSON.stringify(record) !== shown) onProgress?.(record);
    shown = JSON.stringify(record);
  }

  let asked = false;
  /** False if the workflow could not be asked for its draft. */
  async function confirmDraft(): Promise<boolean> {
    if (!confirm || asked) return true;
    const draft = await workflow.query<string | undefined>(LEARN_MESSAGES.draft).catch(() => false as const);
    if (!draft) return draft !== false;
    asked = true;
    const { contract } = await store.artifacts.getJson<Skill>(draft);
    await workflow.signal(LEARN_MESSAGES.confirm, await confirm(contract)).catch((error) => {
      // It was cancelled, or gave up waiting, while the person was reading.
      if (error.name !== 'WorkflowNotFoundError') throw error;
    });
    return true;
  }

  const over = ended.catch(() => undefined).then(() => undefined);
  for (let seen = 0; ; ) {
    const change = workflow.executeUpdate<number | undefined, [number]>(LEARN_MESSAGES.nextChange, { args: [seen] });
    const revision = await Promise.race([over, change.catch(() => sleep(RETRY_MS, seen))]);
    await show();
    if (revision === undefined) return;
    if (await confirmDraft()) seen = revision;
    else await sleep(RETRY_MS);
  }
}

export async function startLearning(
  belay: Connection,
  skill: string,
  options: LearnOptions = {},
): Promise<LearningHandle> {
  const { project } = belay;
  const { onProgress, signal } = options;
  const id = randomUUID();
  const plan = await planLearning(project, skill, id, options);
  const confirm = plan.mode === 'draft' ? options.confirm?.bind(options) : undefined;
  const client = await belay.temporal();

  // Two loops must not share one progress.
  const earlier = plan.progress?.from && (await project.store.learnings.get(plan.progress.from));
  if (earlier && earlier.status === 'learning') await sendToLoop(project, earlier, (loop) => loop.cancel());

  const workflowId = project.names.learn(skill, id);
  const workflow = await client.workflow.start('learn', {
    workflowId,
    taskQueue: project.names.queues.control,
    args: [{ ...plan, confirm: confirm !== undefined }],
  });

  const cancel = (): void => void workflow.cancel().catch(() => undefined);
  async function result(): Promise<LearnResult> {
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel, { once: true });
    const ended: Promise<LearnResult> = workflow
      .result()
      .catch(rethrowPlainly)
      .finally(() => signal?.removeEventListener('abort', cancel));
    if (onProgress || confirm) await follow(project, id, workflow, ended, { onProgress, confirm });
    return ended;
  }
  return { id, workflowId, result };
}

export async function learn(belay: Connection, skill: string, options?: LearnOptions): Promise<LearnResult> {
  return (await startLearning(belay, skill, options)).result();
}

const notRunning = (skill: string): UsageError => new UsageError(`"${skill}" is not being learned now.`);

async function runningLoop({ project }: Pick<Connection, 'project'>, skill: string): Promise<LearningRecord> {
  const [record] = await project.store.learnings.list({ skill, limit: 1 });
  if (record?.status !== 'learning') throw notRunning(skill);
  return record;
}

/** The doer reads it at its next turn, and every later attempt and lesson sees it. Returns the loop's id. */
export async function hint(belay: Pick<Connection, 'project'>, skill: string, text: string): Promise<string> {
  if (text.trim() === '' || text.length > MAX_HINT_LENGTH)
    throw new UsageError(`A hint has 1 to ${MAX_HINT_LENGTH} characters.`);
  const loop = await runningLoop(belay, skill);
  const sent = await sendToLoop(belay.project, loop, (workflow) => workflow.signal(LEARN_MESSAGES.hint, text.trim()));
  if (!sent) throw notRunning(skill);
  return loop.id;
}

/** Returns the loop's id at once. The loop stops within a moment, and keeps its progress. */
export async function cancelLearning(belay: Pick<Connection, 'project'>, skill: string): Promise<string> {
  const { project } = belay;
  const loop = await runningLoop(belay, skill);
  if (!(await sendToLoop(project, loop, (workflow) => workflow.cancel()))) {
    // Its command was killed, so nothing else will close its record.
    await project.store.learnings.update(loop.id, ({ status }) =>
      status === 'learning' ? { status: 'cancelled', endedAt: Date.now() } : {},
    );
  }
  return loop.id;
}
