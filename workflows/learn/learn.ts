// From one sentence to a proposed skill, or from a working skill to a faster one:
//
//   draft the contract ─ confirm ─┬─ attempt ─ judge ─ teach ─┬─ climb ─ graduate
//                                 └───────────────────────────┘
import {
  type ActivityInterfaceFor,
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { LearnActivities } from '../../activities/learn/learn.js';
import { compareScores } from '../../engine/learning/score.js';
import { local, names, PRIORITY, reasonOf, rethrowUnlessFailure, retryWhileBusy, typeOf } from '../proxies.js';
import {
  CONFIRM_SIGNAL,
  type Conclusion,
  DRAFT_QUERY,
  type Job,
  LEARNING_CANCELLED,
  type LearnRequest,
  type LearnResult,
  type Progress,
  type Teaching,
} from './messages.js';

type Activities = ActivityInterfaceFor<LearnActivities>;

export async function learn(request: LearnRequest): Promise<LearnResult> {
  const durations = await local.durations();
  const use = proxyActivities<LearnActivities>({
    taskQueue: names().queues.browser,
    heartbeatTimeout: durations.heartbeat,
    // Turns and dollars bound an attempt, and the heartbeat finds a lost one, so this is only a last resort.
    startToCloseTimeout: durations.giveUp,
    retry: { maximumAttempts: 5, maximumInterval: '1m' },
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    priority: { priorityKey: PRIORITY.heal },
  });
  const { job, progress } = await CancellationScope.nonCancellable(() =>
    use.beginLearning(request, request.id ?? uuid4(), workflowInfo().workflowId),
  );

  let conclusion: Conclusion;
  try {
    if (job.mode === 'draft') progress.subject = await retryWhileBusy(() => use.draftContract(job, progress));
    if (job.mode === 'climb') conclusion = await climb(use, job, progress);
    else if (request.confirm && !(await isConfirmed(progress.subject, durations.approval))) {
      conclusion = { outcome: 'cancelled', reason: 'The contract was not confirmed.' };
    } else conclusion = await study(use, job, progress);
  } catch (error) {
    if (!isCancellation(error)) rethrowUnlessFailure(error);
    conclusion = wasCancelled(error) ? { outcome: 'cancelled' } : { outcome: 'needs-human', reason: reasonOf(error) };
  }
  return CancellationScope.nonCancellable(() => use.endLearning(job, conclusion));
}

function wasCancelled(error: unknown): boolean {
  return isCancellation(error) || typeOf(error) === LEARNING_CANCELLED;
}

async function climb(use: Activities, job: Job, progress: Progress): Promise<Conclusion> {
  const climbed = await retryWhileBusy(() => use.climbSkill(job, progress));
  return retryWhileBusy(() => use.proposeClimb(job, climbed));
}

async function isConfirmed(draft: string, patienceMs: number): Promise<boolean> {
  let answer: boolean | undefined;
  setHandler(defineQuery<string | undefined>(DRAFT_QUERY), () => (answer === undefined ? draft : undefined));
  setHandler(defineSignal<[boolean]>(CONFIRM_SIGNAL), (confirmed) => {
    answer = confirmed;
  });
  await condition(() => answer !== undefined, patienceMs);
  return answer === true;
}

/** Only a candidate that the verifier passed can graduate, however the loop comes to its end. */
async function study(use: Activities, job: Job, progress: Progress): Promise<Conclusion> {
  if (job.heal?.failure.inLogin)
    return { outcome: 'failed', reason: 'Learning the task again cannot mend a shared login.' };
  await use.saveProgress(job, progress);
  let ending = `It has used every iteration that it was allowed (${job.limits.iterations}).`;
  try {
    for (let left = job.limits.iterations; left > 0; left--) {
      const { converged, stuck } = await iterate(use, job, progress);
      if (stuck) ending = `The teacher sees no way on: ${stuck}`;
      if (stuck || (progress.best && (converged || job.heal))) break;
    }
  } catch (error) {
    rethrowUnlessFailure(error);
    // A cap or a refused key ends the loop, but does not spoil what is already verified.
    if (wasCancelled(error) || !progress.best) throw error;
  }
  if (!progress.best) return { outcome: 'failed', reason: ending };
  const climbs = !job.heal && (progress.moves.length > 0 || job.objective === 'latency' || job.objective === 'steps');
  const climbed = climbs ? await retryWhileBusy(() => use.climbSkill(job, progress)) : undefined;
  return retryWhileBusy(() => use.graduate(job, progress, climbed));
}

async function iterate(use: Activities, job: Job, progress: Progress): Promise<Teaching> {
  const { best, subject } = progress;
  const number = progress.finished + 1;
  const trace = await retryWhileBusy(() => use.attemptTask(job, number, subject));
  const trial = await retryWhileBusy(() => use.judgeAttempt(job, number, subject, trace));

  const against = trial.passed ? (best ? compareScores(trial.score, best.score, job.objective) : -1) : 1;
  const rolledBack = best !== undefined && against > 0;
  if (rolledBack) progress.subject = best.subject;

  let teaching: Teaching | undefined;
  try {
    teaching = await use.teachLesson(job, trial, progress.subject, rolledBack);
    progress.subject = teaching.subject;
    progress.moves = [...new Set([...progress.moves, ...teaching.moves])];
    return teaching;
  } finally {
    // The teacher's opinion can fail a candidate. It cannot pass one.
    if (against < 0 && !teaching?.objection) progress.best = { judged: trial.judged, score: trial.score, subject };
    progress.finished = number;
    await CancellationScope.nonCancellable(() => use.saveProgress(job, progress, { trial, teaching }));
  }
}
