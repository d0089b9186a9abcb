// The act verb: observed steps, or an instruction that a model turns into them, become playbook steps and are run.
import { z } from 'zod';
import { targetFor } from '../browser/observe.js';
import type { Failure, Refusal, StepOutcome } from '../browser/report.js';
import { messageOf, UsageError } from '../errors.js';
import type { Session } from '../replay/session.js';
import { describeStep } from '../skill/describe.js';
import { Step } from '../skill/playbook.js';
import { briefing, plannerOf } from './observe.js';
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

/** The playbook step for an observed one. Throws `UsageError` if it is malformed, or its element has gone. */
export async function stepFor(session: Session, observed: ObservedStep): Promise<Step> {
  validated([observed]);
  const { id, to, action } = observed;
  const target = id && (await targetFor(session.page, id, session.inputs));
  const dropOn = to && (await targetFor(session.page, to, session.inputs));
  const targets = { ...(target && { target }), ...(dropOn && { to: dropOn }) };
  const step = Step.parse(stepFrom(observed, session.nextStepId(action), targets));
  return { ...step, intent: step.intent || describeStep(step) };
}

async function actOnce(session: Session, observed: ObservedStep): Promise<Acted> {
  const { action, intent = action } = observed;
  let step: Step;
  try {
    step = await stepFor(session, observed);
  } catch (error) {
    session.throwIfLost();
    const [stepId, message] = [session.nextStepId(action), messageOf(error)];
    return {
      record: {
        id: stepId,
        intent: intent,
        action,
        status: 'failed',
        reason: message,
        durationMs: 0,
      },
      failure: { kind: 'target-missing', message, stepId },
    };
  }
  return {
    step: { ...session.secrets.maskAll(step), id: step.id },
    ...(await session.runStep(step, { watch: true, anchor: undefined })),
  };
}

export async function act(session: Session, { instruction, steps }: ActRequest): Promise<ActResult> {
  if ((instruction === undefined) === (steps === undefined) || steps?.length === 0) {
    throw new UsageError('act takes either an instruction or at least one observed step, and not both.');
  }
  const planned =
    instruction === undefined
      ? steps
      : await plannerOf(session).plan(briefing(session, instruction, await session.observe()));
  const results: Acted[] = [];
  for (const observed of validated(planned)) {
    const result = await actOnce(session, observed);
    results.push(result);
    const { failure, withheld, uncertain } = result;
    if (withheld) return { outcome: 'withheld', results, withheld };
    if (failure) return { outcome: uncertain ? 'uncertain' : 'failed', results, failure };
  }
  if (results.length > 0) return { outcome: 'done', results };
  const message = 'The model found nothing on the page that serves the instruction.';
  return { outcome: 'failed', results, failure: { kind: 'target-missing', message } };
}
