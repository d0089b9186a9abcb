// The act verb: observed steps, or an instruction that a model turns into them, become playbook steps and are run.
import { z } from 'zod';
import { targetFor } from '../browser/observe.js';
import type { Failure, Refusal, StepOutcome } from '../browser/report.js';
import { messageOf, UsageError } from '../errors.js';
import { runSteps } from '../replay/interpreter.js';
import type { Session } from '../replay/session.js';
import { describeStep } from '../skill/describe.js';
import { Step } from '../skill/playbook.js';
import { briefing, observeMasked, plannerOf } from './observe.js';
import { MAX_OBSERVED_STEPS, ObservedStep } from './planner.js';

/** Exactly one of the two. */
export interface ActRequest {
  instruction?: string;
  steps?: ObservedStep[];
}

export interface Acted extends StepOutcome {
  /** As a playbook would hold it. Missing only if the observed element is no longer on the page. */
  step?: Step;
}

export interface ActResult {
  outcome: 'done' | 'failed' | 'withheld' | 'uncertain';
  /** One for each step that was reached. It stops at the first that is not done. */
  results: Acted[];
  failure?: Failure;
  withheld?: Refusal;
}

const Steps = z.array(ObservedStep).max(MAX_OBSERVED_STEPS);
const STAND_IN_TARGET = { css: '*' };

function stepFrom({ id, to, intent = '', ...rest }: ObservedStep, stepId: string, targets: object): unknown {
  const given = Object.entries(rest).filter(([, value]) => value !== undefined);
  return { id: stepId, intent, ...Object.fromEntries(given), ...targets };
}

/** All of them are checked before any is done, so that a slip in the last does not leave the first half done. */
function validated(steps: unknown): ObservedStep[] {
  const parsed = Steps.safeParse(steps);
  if (!parsed.success) throw new UsageError(`These steps cannot be acted on.\n${z.prettifyError(parsed.error)}`);
  for (const [index, observed] of parsed.data.entries()) {
    const targets = { ...(observed.id && { target: STAND_IN_TARGET }), ...(observed.to && { to: STAND_IN_TARGET }) };
    const [issue] = Step.safeParse(stepFrom(observed, '', targets)).error?.issues ?? [];
    if (!issue) continue;
    const field = String(issue.code === 'unrecognized_keys' ? issue.keys[0] : issue.path[0]).replace('target', 'id');
    const complaint = issue.code === 'unrecognized_keys' ? `takes no "${field}"` : `needs "${field}"`;
    throw new UsageError(`Step ${index + 1}, ${observed.action}, ${complaint}.`);
  }
  return parsed.data;
}

async function nameTargets(session: Session, observed: ObservedStep): Promise<Step> {
  const { id, to, action } = observed;
  const target = id && (await targetFor(session.page, id, session.inputs));
  const dropOn = to && (await targetFor(session.page, to, session.inputs));
  const targets = { ...(target && { target }), ...(dropOn && { to: dropOn }) };
  const step = Step.parse(stepFrom(observed, session.nextStepId(action), targets));
  return { ...step, intent: step.intent || describeStep(step) };
}

/** The playbook step for an observed one, or a failure if its element has gone. Throws `UsageError` if it is malformed. */
export async function stepFor(
  session: Session,
  observed: ObservedStep,
): Promise<Step | Required<Pick<StepOutcome, 'record' | 'failure'>>> {
  validated([observed]);
  try {
    return await nameTargets(session, observed);
  } catch (error) {
    session.throwIfLost();
    const { action, intent = action } = observed;
    const [stepId, message] = [session.nextStepId(action), messageOf(error)];
    return {
      record: { id: stepId, intent, action, status: 'failed', reason: message, durationMs: 0 },
      failure: { kind: 'target-missing', message, stepId },
    };
  }
}

/**
 * A step as a caller or a trace may see it. Call it before the step runs: once a password such as "password" has been
 * typed, it would be masked in the name of its own field too.
 */
export function masked({ secrets }: Session, step: Step): Step {
  return { ...secrets.maskAll(step), id: step.id };
}

async function runObserved(session: Session, observed: ObservedStep[]): Promise<Acted[]> {
  const results: Acted[] = [];
  let shown: Step | undefined;
  async function* steps(): AsyncGenerator<Step> {
    for (const one of observed) {
      const step = await stepFor(session, one);
      if ('failure' in step) {
        results.push(step);
        return;
      }
      yield step;
    }
  }
  await runSteps(session, steps(), {
    options: { watch: true, anchor: undefined },
    before(step) {
      shown = masked(session, step);
    },
    after(_, outcome) {
      results.push({ step: shown, ...outcome });
    },
  });
  return results;
}

export async function act(session: Session, { instruction, steps }: ActRequest): Promise<ActResult> {
  if ((instruction === undefined) === (steps === undefined) || steps?.length === 0) {
    throw new UsageError('act takes either an instruction or at least one observed step, and not both.');
  }
  const planned =
    instruction === undefined
      ? steps
      : await plannerOf(session).plan(briefing(session, instruction, await observeMasked(session)));
  const results = await runObserved(session, validated(planned));
  const { failure, withheld, uncertain } = results.at(-1) ?? {};
  if (withheld) return { outcome: 'withheld', results, withheld };
  if (failure) return { outcome: uncertain ? 'uncertain' : 'failed', results, failure };
  if (results.length > 0) return { outcome: 'done', results };
  const message = 'The model found nothing on the page that serves the instruction.';
  return { outcome: 'failed', results, failure: { kind: 'target-missing', message } };
}
