// Learning, for the library: start a loop, follow it, send it a hint, cancel it.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { addHint, requestCancel } from '../../activities/learn/controls.js';
import { UsageError } from '../../engine/errors.js';
import type { Contract } from '../../engine/skill/contract.js';
import type { Skill } from '../../engine/skill/skill.js';
import type { LearningRecord } from '../../engine/store/records.js';
import { CONFIRM_SIGNAL, DRAFT_QUERY, type LearnResult } from '../../workflows/learn/messages.js';
import { rethrowPlainly } from './failures.js';
import { type LearnTask, planLearning } from './learning-plan.js';
import type { Belay } from './types.js';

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

type Connection = Pick<Belay, 'project' | 'temporal'>;

const POLL_MS = 300;
const MAX_HINT_LENGTH = 2000;

export async function startLearning(
  belay: Connection,
  skill: string,
  options: LearnOptions = {},
): Promise<LearningHandle> {
  const { names, store } = belay.project;
  const id = randomUUID();
  const plan = await planLearning(belay.project, skill, id, options);
  let unconfirmed = plan.mode === 'draft' && options.confirm !== undefined;
  const workflowId = names.learn(skill, id);
  const { workflow } = await belay.temporal();
  const handle = await workflow.start('learn', {
    workflowId,
    taskQueue: names.queues.control,
    args: [{ ...plan, confirm: unconfirmed }],
  });

  let shown = '';
  let cancelled = false;
  async function look(): Promise<void> {
    if (options.signal?.aborted && !cancelled) {
      cancelled = true;
      await handle.cancel();
    }
    const record = await store.learnings.get(id);
    if (record && JSON.stringify(record) !== shown) options.onProgress?.(record);
    shown = JSON.stringify(record);
    // The query is unknown to the workflow until its draft is ready.
    const draft =
      unconfirmed && !cancelled && (await handle.query<string | undefined>(DRAFT_QUERY).catch(() => undefined));
    if (!draft) return;
    unconfirmed = false;
    const { contract } = await store.artifacts.getJson<Skill>(draft);
    await handle.signal(CONFIRM_SIGNAL, await options.confirm?.(contract));
  }

  async function result(): Promise<LearnResult> {
    const ended: Promise<LearnResult> = handle.result().catch(rethrowPlainly);
    const over = ended.then(() => true);
    over.catch(() => {});
    while (!(await Promise.race([over, sleep(POLL_MS, false)]))) await look();
    [unconfirmed, cancelled] = [false, true];
    await look();
    return ended;
  }
  return { id, workflowId, result };
}

export async function learn(belay: Connection, skill: string, options?: LearnOptions): Promise<LearnResult> {
  return (await startLearning(belay, skill, options)).result();
}

async function runningLoop({ project }: Pick<Belay, 'project'>, skill: string): Promise<LearningRecord> {
  const [record] = await project.store.learnings.list({ skill, limit: 1 });
  if (record?.status !== 'learning') throw new UsageError(`"${skill}" is not being learned now.`);
  return record;
}

/** The doer reads it at its next turn, and every later attempt and lesson sees it. Returns the loop's id. */
export async function hint(belay: Pick<Belay, 'project'>, skill: string, text: string): Promise<string> {
  if (text.trim() === '' || text.length > MAX_HINT_LENGTH)
    throw new UsageError(`A hint has 1 to ${MAX_HINT_LENGTH} characters.`);
  const { id } = await runningLoop(belay, skill);
  await addHint(belay.project.store, id, text.trim());
  return id;
}

/** Returns the loop's id at once. The loop stops within a moment, and keeps its progress. */
export async function cancelLearning(belay: Pick<Belay, 'project'>, skill: string): Promise<string> {
  const { id } = await runningLoop(belay, skill);
  await requestCancel(belay.project.store, id);
  return id;
}
