// Runs a skill's samples on the default branch's version, and tells its heal what it found.
import { workflowInfo } from '@temporalio/workflow';
import type { RunPlan, SampleRequest, SampleResult, Trouble } from './messages.js';
import { local, PRIORITY, type Proxies, proxies, reasonOf, retryWhileBusy, typeOf } from './proxies.js';
import { tagWorkflow } from './search-attributes.js';

export async function sample(request: SampleRequest): Promise<SampleResult> {
  const use = proxies(await local.durations(), PRIORITY.sample);
  const result = await runSamples(use, request);
  tagWorkflow(use.durations, { outcome: result.outcome });
  return result;
}

async function runSamples(
  { control, browser, durations }: Proxies,
  { skill, reason = 'schedule' }: SampleRequest,
): Promise<SampleResult> {
  // Relative dates are resolved here, once, and stay the same through retries and healing.
  const { plans, skipped, healIsOpen } = await control.planSamples({ skill, reason }, workflowInfo().runId);
  tagWorkflow(durations, { skill, site: plans[0]?.site });
  if (skipped) return { outcome: 'skipped', reason: skipped, runs: [] };

  const runs: string[] = [];
  for (const plan of plans) {
    const { trouble } = await retryWhileBusy(() => browser.replayRun(plan, [])).catch((error) =>
      unableToRun(plan, error),
    );
    runs.push(plan.id);
    if (!trouble) continue;
    if (reason !== 'heal') await control.reportTrouble(trouble);
    if (trouble.failure) return { outcome: 'failed', reason: trouble.failure.message, runs, trouble };
  }

  if (healIsOpen && reason !== 'heal') await control.reportPass(skill);
  return { outcome: 'passed', runs };
}

/** Nobody is watching a sample, so a missing secret goes to the heal, which tells a person. */
function unableToRun({ skill, inputs }: RunPlan, error: unknown): { trouble: Trouble } {
  if (typeOf(error) !== 'SetupError') throw error;
  const failure = { kind: 'interrupted', message: reasonOf(error) } as const;
  return { trouble: { skill, source: 'sample', inputs, failure, at: Date.now() } };
}
