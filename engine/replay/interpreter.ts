// The one loop over steps. Replay, logins, repair, shortcuts and the verbs all run steps here, and differ by their hooks.

import type { StepOutcome } from '../browser/report.js';
import { addressOf, type Step } from '../skill/playbook.js';
import type { Session } from './session.js';
import { type StepOptions, StepRun } from './step-run.js';

export interface Hooks {
  /** How each step is run. */
  options?: StepOptions;
  before?(step: Step): Promise<void> | void;
  /** Called in place of `runStep`, by a caller that changes the step or runs it more than once. */
  perform?(step: Step, index: number): Promise<StepOutcome>;
  /** Called for every step that was reached, the one that stops the run included. */
  after?(step: Step, outcome: StepOutcome): Promise<void> | void;
}

/** The step that failed or was withheld. */
export interface Stop extends StepOutcome {
  step: Step;
  index: number;
}

/**
 * Runs steps in order, up to the first that fails or is withheld, and gives that one. A generator is asked for each step
 * only once the step before is done, so it can make the step from the page as it is then.
 */
export async function runSteps(
  session: Session,
  steps: Iterable<Step> | AsyncIterable<Step>,
  { options, before, perform = (step) => runStep(session, step, options), after }: Hooks = {},
): Promise<Stop | undefined> {
  let index = 0;
  for await (const step of steps) {
    await before?.(step);
    const outcome = await perform(step, index);
    await after?.(step, outcome);
    if (outcome.failure || outcome.withheld) return { ...outcome, step, index };
    index += 1;
  }
  return undefined;
}

/** A broken page or a refusal is a result. It throws only for a lost browser, a missing secret or a bad skill. */
export async function runStep(session: Session, step: Step, options: StepOptions = {}): Promise<StepOutcome> {
  session.throwIfLost();
  if (session.loginProblem) {
    const { id, intent, action } = step;
    return {
      record: { id, intent, action, status: 'skipped', reason: 'Not logged in.', durationMs: 0 },
      ...session.loginProblem,
    };
  }
  const { inspector } = session.browserEnv;
  await inspector?.beforeStep?.(session, step);
  session.network.beginStep(step.id);
  const isOpen = session.readyAt !== undefined && addressOf(step) === session.readyAt;
  const isThere = isOpen && !step.expect?.request && !options.watch;
  session.readyAt = undefined;
  const release = step.harmless ? await session.holdWrites() : undefined;
  const outcome = await new StepRun(session, step, { ...options, isThere }).run();
  // After a refusal the page may try again, so the hold lasts until the session closes.
  if (!outcome.withheld) await release?.();
  await inspector?.afterStep?.(session, step, outcome);
  return outcome;
}

/** Opens the contract's address. */
export function openStart(session: Session): Promise<StepOutcome> {
  return runStep(session, {
    id: 'start',
    intent: 'Open the site',
    action: 'navigate',
    url: session.skill.contract.url,
  });
}
