// From one sentence to a proposed skill, or from a working skill to a faster one:
//
//   draft the contract ─ confirm ─┬─ attempt ─ judge ─ teach ─┬─ climb ─ graduate
//                                 └───────────────────────────┘
import {
  type ActivityInterfaceFor,
  CancellationScope,
  isCancellation,
  proxyActivities,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { LearnActivities } from '../../activities/learn/learn.js';
import { type Learner, study } from '../../engine/learning/policy.js';
import { local, names, PRIORITY, reasonOf, rethrowUnlessFailure, retryWhileBusy, typeOf } from '../proxies.js';
import { Controls } from './controls.js';
import type { Conclusion, Job, LearnRequest, LearnResult, Progress, Teaching, Trial } from './messages.js';

type Activities = ActivityInterfaceFor<LearnActivities>;

export async function learn(request: LearnRequest): Promise<LearnResult> {
  const controls = new Controls();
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

  controls.changed();

  let conclusion: Conclusion;
  try {
    if (job.mode === 'draft') progress.subject = await retryWhileBusy(() => use.draftContract(job, progress));
    if (job.mode === 'climb') conclusion = await climb(use, job, progress);
    else if (request.confirm && !(await controls.isConfirmed(progress.subject, durations.approval))) {
      conclusion = { outcome: 'cancelled', reason: 'The contract was not confirmed.' };
    } else conclusion = await learnTask(use, job, progress, controls);
  } catch (error) {
    if (!isCancellation(error)) rethrowUnlessFailure(error);
    conclusion = wasCancelled(error) ? { outcome: 'cancelled' } : { outcome: 'needs-human', reason: reasonOf(error) };
  }
  return CancellationScope.nonCancellable(() => use.endLearning(job, conclusion).finally(() => controls.close()));
}

/** In histories of version 0.1.0, a cancellation is an activity's failure of this type. */
const LEARNING_CANCELLED = 'LearningCancelled';

function wasCancelled(error: unknown): boolean {
  return isCancellation(error) || typeOf(error) === LEARNING_CANCELLED;
}

async function climb(use: Activities, job: Job, progress: Progress): Promise<Conclusion> {
  const climbed = await retryWhileBusy(() => use.climbSkill(job, progress));
  return retryWhileBusy(() => use.proposeClimb(job, climbed));
}

/** Only a candidate that the verifier passed can graduate, however the loop comes to its end. */
async function learnTask(use: Activities, job: Job, progress: Progress, controls: Controls): Promise<Conclusion> {
  if (job.heal?.failure.inLogin)
    return { outcome: 'failed', reason: 'Learning the task again cannot mend a shared login.' };
  await use.saveProgress(job, progress);
  const {
    objective,
    limits: { iterations },
  } = job;
  let ending = `It has used every iteration that it was allowed (${iterations}).`;
  try {
    const options = { iterations, objective, stopAtFirstPass: job.heal !== undefined };
    const stuck = await study(learnerOf(use, job, progress, controls), progress, options);
    if (stuck) ending = `The teacher sees no way on: ${stuck}`;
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

/** Each part is an activity, so a lost worker repeats only the part that it was in. */
function learnerOf(
  use: Activities,
  job: Job,
  progress: Progress,
  controls: Controls,
): Learner<string, Trial, Teaching> {
  return {
    async attempt(number, subject) {
      const trace = await retryWhileBusy(() => use.attemptTask(job, number, subject, controls.hints));
      return retryWhileBusy(() => use.judgeAttempt(job, number, subject, trace));
    },
    teach: (trial, subject, rolledBack) => use.teachLesson(job, trial, subject, rolledBack, controls.hints),
    async record(trial, teaching) {
      await CancellationScope.nonCancellable(() => use.saveProgress(job, progress, { trial, teaching }));
      controls.changed();
    },
  };
}
