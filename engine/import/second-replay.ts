// Replays a captured skill as a run would, and takes back what the first replay only seemed to show.

import { withExpectation } from '../anchors/expecting.js';
import type { BrowserEnvironment } from '../browser/environment.js';
import type { RunReport } from '../browser/report.js';
import { replay } from '../replay/replay.js';
import type { Inputs, Output } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import type { Skill } from '../skill/skill.js';
import { skippedTimers, skippingOnly } from '../verify/idle-work.js';

interface Options {
  inputs: Inputs;
  signal?: AbortSignal;
}

/** A request that followed a step once, and not the next time, was not its result. */
async function droppingChanceRequests(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  options: Options,
): Promise<RunReport> {
  for (;;) {
    const report = await replay(browserEnv, skill, { ...options, effects: { mode: 'stop' } });
    const step = skill.playbook.steps.find(({ id }) => id === report.failure?.stepId);
    const { request, ...rest } = step?.expect ?? {};
    if (!step || !request || !report.failure?.message.includes(request)) return report;
    skill.playbook.steps[skill.playbook.steps.indexOf(step)] = withExpectation(step, rest);
    const achieved = skill.anchors.steps[step.id]?.achieved;
    if (achieved) achieved.requests = achieved.requests.filter((made) => made.split('?')[0] !== request);
  }
}

/** Edits `skill`. It goes on skipping timers only if, skipping them, it ran to its end and read what the `first` did. */
export async function secondReplay(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  first: Output,
  options: Options,
): Promise<RunReport> {
  const stopsEarly = skill.playbook.steps.some(({ effect }) => effect);
  if (!stopsEarly && skippedTimers(skill.anchors).length > 0) {
    const hurried = await replay(browserEnv, skill, { ...options, effects: { mode: 'stop' } });
    if (hurried.outcome === 'passed' && sameData(hurried.output, first)) return hurried;
  }
  skill.anchors = skippingOnly(skill.anchors, []);
  return droppingChanceRequests(browserEnv, skill, options);
}
