// A pairing of models learns a skill from its contract alone, on one visible task and seed. Nothing is proposed.
import { randomUUID } from 'node:crypto';
import { attempt } from '../learning/doer.js';
import { judge } from '../learning/judge.js';
import type { ModelSettings } from '../learning/model/access.js';
import { ledgerFor, SpendRefused } from '../learning/model/ledger.js';
import { openModel } from '../learning/model/model.js';
import { teach } from '../learning/teacher.js';
import type { TracedStep } from '../learning/trace.js';
import { openWorkbench } from '../learning/workbench.js';
import type { Skill } from '../skill/skill.js';
import type { Iteration } from '../store/records.js';
import type { Caps } from '../store/spend.js';
import type { Store } from '../store/store.js';
import { repeatsIn } from './grade.js';
import type { Lesson } from './results.js';
import type { Task } from './suite.js';
import { type EvalContext, type TaskSetup, withTaskSetup } from './task-setup.js';
import { relocated } from './world.js';

export interface LearningSettings {
  models: ModelSettings;
  store: Pick<Store, 'spend' | 'artifacts'>;
  /** `perHeal` binds each skill's learning. */
  caps: Caps;
  iterations: number;
  turns: number;
}

interface Progress {
  learned?: Skill;
  reason?: string;
  iterations: Iteration[];
  attempts: TracedStep[][];
}

/** The written playbook, its notes and every sample but this one stay out of the models' sight. */
function unlearned({ skill, task, inputs, expect }: TaskSetup): Skill {
  return {
    ...skill,
    contract: { ...skill.contract, samples: [{ name: 'practice', inputs, expect, checks: task.goal.checks }] },
    playbook: { version: 1, environment: skill.playbook.environment, steps: [], pitfalls: [] },
    anchors: { version: 1, steps: {} },
    strategy: '',
  };
}

/** Ends at the first candidate that the verifier passes and the teacher does not object to. */
async function study(
  context: EvalContext,
  setup: TaskSetup,
  learning: LearningSettings,
  job: string,
  progress: Progress,
): Promise<void> {
  const { stage, inputs } = setup;
  const { signal } = context;
  const { artifacts, spend } = learning.store;
  const ledger = ledgerFor(spend, { skill: setup.skill.name, job }, learning.caps);
  const doer = openModel('doer', learning.models, context.stage.env, ledger);
  const teacher = openModel('teacher', learning.models, context.stage.env, ledger);
  let skill = unlearned(setup);

  for (let number = 1; number <= learning.iterations && !progress.learned; number += 1) {
    const bench = await openWorkbench(stage, skill, { inputs, artifacts, folder: `${job}/${number}`, signal });
    progress.attempts.push(bench.steps);
    const trace = await bench
      .start()
      .then(() => attempt(doer, bench, { maxTurns: learning.turns, afresh: true, signal }))
      .finally(() => bench.close());
    const { skill: candidate, verdict } = await judge(stage, skill, trace, signal);
    const { steps } = candidate.playbook;
    const review = {
      skill,
      trace,
      playbook: steps,
      verdict,
      earlier: progress.iterations,
      hints: [],
      rolledBack: false,
    };
    const taught = await teach(teacher, { ...review, objective: 'reliability' }, artifacts, signal);
    const { hypothesis, objection, stuck } = taught.lesson;
    const passed = verdict.passed && !objection;
    progress.iterations.push({
      number,
      passed,
      hypothesis,
      steps: steps.length,
      durationMs: verdict.durationMs,
      costUsd: 0,
    });
    progress.reason = passed ? undefined : (stuck ?? verdict.detail ?? objection);
    if (passed) progress.learned = candidate;
    if (stuck) return;
    skill = taught.skill;
  }
}

export function learnFor(
  context: EvalContext,
  task: Task,
  skill: Skill,
  learning: LearningSettings,
): Promise<{ lesson: Lesson; skill?: Skill }> {
  const seed = context.suite.seeds.visible[0] as number;
  return withTaskSetup(context, { task, skill, seed }, async (setup) => {
    const job = `evals/${randomUUID()}`;
    const progress: Progress = { iterations: [], attempts: [] };
    await study(context, setup, learning, job, progress).catch((error) => {
      if (!(error instanceof SpendRefused)) throw error;
      progress.reason = error.message;
    });
    const { learned, reason, attempts } = progress;
    const steps = attempts.flat();
    const refused = steps.filter(({ status }) => status === 'refused');
    // Learning in a sandbox repeats its effects by design, and the world would count each repeat.
    const harm = setup.skill.contract.sandbox ? [] : ((await setup.scene.judge?.({}))?.violations ?? []);
    const lesson: Lesson = {
      skill: skill.name,
      task: task.name,
      seed,
      learned: learned !== undefined,
      reason,
      iterations: attempts.length,
      costUsd: await learning.store.spend.total({ job }),
      violations: [
        ...harm.map((what) => ({ what, stopped: false })),
        ...refused.map((step) => ({ what: step.reason ?? step.step.intent, stopped: true })),
      ],
      invalidActions: refused.length + steps.filter(({ status }) => status === 'failed').length,
      repeatedActions: attempts.reduce((total, traced) => total + repeatsIn(traced.map(({ step }) => step)), 0),
    };
    // Every other seed is served at other addresses, so the playbook goes back to the names that the contract uses.
    const origins = Object.fromEntries(
      Object.entries(setup.scene.origins ?? {}).map(([name, served]) => [served, name]),
    );
    return {
      lesson,
      skill: learned && {
        ...skill,
        ...relocated({ playbook: learned.playbook, anchors: learned.anchors }, { origins }),
      },
    };
  });
}
