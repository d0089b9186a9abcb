// Sets one task up for one seed: its site, its inputs, and a browser set up by rig.ts.

import { join } from 'node:path';
import type { BrowserEnvironment } from '../browser/environment.js';
import { UsageError } from '../errors.js';
import { variableOf } from '../secrets/secrets.js';
import { accessSecrets } from '../skill/access.js';
import type { Check, Inputs, Output } from '../skill/contract.js';
import { resolveInputs } from '../skill/inputs.js';
import { fillAll } from '../skill/placeholders.js';
import { originsOf, type Skill } from '../skill/skill.js';
import { MASKED, readRecording } from './recording.js';
import { type Rig, RiggedPool } from './rig.js';
import type { Suite, Task } from './suite.js';
import { relocated, type Scene, type World } from './world.js';

/** What every run of an evaluation shares. */
export interface EvalContext {
  browserEnv: BrowserEnvironment;
  suite: Suite;
  /** The suite's own folder, which holds its recordings. */
  folder: string;
  today: string;
  world?: World;
  /** Saves each run that has no fault as that task's recording. */
  record?: boolean;
  signal?: AbortSignal;
}

export interface TaskSetup {
  browserEnv: BrowserEnvironment & { pool: RiggedPool };
  scene: Scene;
  task: Task;
  skill: Skill;
  inputs: Inputs;
  chosen: string[];
  expect: Output;
}

const LOOPBACK = /^https?:\/\/(127\.\d+\.\d+\.\d+|localhost|\[::1\])(:\d+)?\/?$/;

export function recordingPath({ folder }: EvalContext, task: Task, seed: number): string {
  return join(folder, 'recordings', `${task.name}.${seed}.har`);
}

/** A recording holds only what the browser asked, so a route or a check that bypasses the page has no answer in it. */
function inBrowserOnly({ skill, task }: Pick<TaskSetup, 'skill' | 'task'>): Pick<TaskSetup, 'skill' | 'task'> {
  const kept = (checks: Check[]) => checks.filter(({ check }) => check !== 'http');
  const { contract, playbook, site } = skill;
  // Nor is a connection made, so the machine that replays it needs no certificate files.
  const offline = { ca: undefined, clientCertificates: undefined };
  return {
    task: { ...task, goal: { ...task.goal, checks: kept(task.goal.checks) } },
    skill: {
      ...skill,
      contract: { ...contract, ...offline, checks: kept(contract.checks) },
      site: site && { ...site, ...offline },
      playbook: { ...playbook, fast: playbook.fast?.kind === 'url' ? playbook.fast : undefined },
    },
  };
}

function standInSecrets({ contract, site }: Skill): NodeJS.ProcessEnv {
  const accounts = Object.values(site?.accounts ?? {}).flatMap(({ secrets }) => Object.values(secrets));
  const names = [...Object.keys({ ...contract.secrets, ...site?.login?.secrets }), ...accessSecrets(site), ...accounts];
  return Object.fromEntries(names.map((name) => [variableOf(name), MASKED]));
}

export async function withTaskSetup<T>(
  context: EvalContext,
  entry: { task: Task; skill: Skill; seed: number } & Pick<Rig, 'fault' | 'recorder'>,
  drive: (setup: TaskSetup) => Promise<T>,
): Promise<T> {
  const { network, environment } = context.suite;
  const { seed, fault, recorder } = entry;
  const recording = network === 'recorded' ? recordingPath(context, entry.task, seed) : undefined;
  const recorded = recording ? await readRecording(recording) : undefined;
  const scene: Scene =
    recorded?.setting ?? (await context.world?.({ task: entry.task.name, state: entry.task.start.state, seed })) ?? {};
  try {
    const moved = relocated({ task: entry.task, skill: entry.skill }, scene);
    const { task, skill } = recording || context.record ? inBrowserOnly(moved) : moved;
    const outside = network === 'offline' && originsOf(skill).find((origin) => !LOOPBACK.test(origin));
    if (outside)
      throw new UsageError(
        `${skill.name} may reach ${outside}, so it cannot run offline. Use --network live or recorded.`,
      );

    const today = recorded?.today ?? context.today;
    const given = { ...scene.inputs, ...task.start.inputs };
    const inputs = resolveInputs(skill.contract, given, { now: today });
    const defaults = skill.contract.inputs;
    const pool = new RiggedPool(context.browserEnv.pool, { environment, fault, recorder, recording });
    const env = recording ? standInSecrets(skill) : context.browserEnv.env;
    // A stand-in's session must not be saved for production, and a recording must hold its login.
    const logins =
      network === 'live' && !context.record && !context.world && !fault ? context.browserEnv.logins : undefined;
    return await drive({
      browserEnv: { ...context.browserEnv, pool, env, today, logins },
      scene,
      task,
      skill,
      inputs,
      chosen: Object.keys(given).filter((name) => given[name] !== defaults[name]?.default),
      expect: { ...scene.expect, ...fillAll(task.goal.expect, { inputs }) },
    });
  } finally {
    await scene.close?.();
  }
}
