// Watches the sessions of one command: pauses them, traces them, and notes why a step failed.

import { screenshotOf } from '../browser/evidence.js';
import type { Failure, StepOutcome } from '../browser/report.js';
import { SetupError } from '../errors.js';
import type { Inspector, Session } from '../replay/session.js';
import { describeTarget } from '../skill/describe-target.js';
import { fillAll } from '../skill/placeholders.js';
import { hasTrait, type Step, targetOf } from '../skill/playbook.js';
import type { Target } from '../skill/target.js';
import { type NearMatch, nearestMatches } from './nearest.js';
import { SeenSecrets } from './seen-secrets.js';
import { TraceRecorder } from './trace-recorder.js';

export interface InspectionOptions {
  trace?: boolean;
  /** Look for the nearest matches when a step fails. */
  explain?: boolean;
  /** Take a picture of the page where a session stops short. */
  picture?: boolean;
  /** A person sees the browser, and may close it. */
  headed?: boolean;
  pause?(session: Session, step: Step): Promise<void>;
  /** By default, every session is watched. */
  only?(session: Session): boolean;
}

/** What is kept of one session. */
export interface Watched {
  secrets: SeenSecrets;
  /** How long each step took, by its id. */
  durationsMs: Map<string, number>;
  /** Set if the last step that ran failed. */
  failure?: Failure;
  /** The field that a failed extract step could not read. */
  field?: string;
  nearest?: NearMatch[];
  picture?: Uint8Array;
  /** Gives the masked trace.zip. Masking takes time, so it is done only for a trace that is kept. */
  trace?: () => Uint8Array;
}

/** The page has already gone wrong, and may never answer. */
const PATIENCE_MS = 15_000;
const ABOUT_A_TARGET = /^(target-|wrong-target|not-actionable)/;

/** Looking on must never change how a run ends, so its own errors are dropped. */
function attempt<T>(work: (() => Promise<T>) | undefined, patienceMs = PATIENCE_MS): Promise<T | undefined> {
  if (!work) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, patienceMs, undefined);
    work()
      .then(resolve, () => resolve(undefined))
      .finally(() => clearTimeout(timer));
  });
}

function failedPart(session: Session, step: Step, failure: Failure): { target?: Target; field?: string } {
  const { kind, message } = failure;
  if (kind === 'expectation') {
    const visible = fillAll(step.expect?.visible, session);
    return visible && message.includes(describeTarget(visible)) ? { target: visible } : {};
  }
  if (!ABOUT_A_TARGET.test(kind)) return {};
  if (!hasTrait(step, 'reads')) return { target: fillAll(targetOf(step), session) };
  const fields = Object.entries(step.fields).map(([field, { target }]) => ({
    field,
    target: fillAll(target, session),
  }));
  return fields.find(({ target }) => fields.length === 1 || message.includes(describeTarget(target))) ?? {};
}

const windowClosed = (): SetupError =>
  new SetupError('The browser window was closed, so the run was stopped.', 'Leave it open until the command ends.');

export class Inspection implements Inspector {
  private readonly open = new Map<Session, { watched: Watched; recorder?: TraceRecorder; stopped?: boolean }>();
  private readonly closed = new Map<string, Watched[]>();
  private wasLost = false;

  constructor(private readonly options: InspectionOptions) {}

  /** The skill's sessions that have ended since the last call, oldest first. */
  take(skill: string): Watched[] {
    const sessions = this.closed.get(skill) ?? [];
    this.closed.delete(skill);
    return sessions;
  }

  async opened(session: Session): Promise<void> {
    // A durable run retries when its browser is lost. A person who closed the window does not want the order placed.
    if (this.wasLost && session.options.effects.mode === 'ask') throw windowClosed();
    if (this.options.only?.(session) === false) return;
    const recorder = this.options.trace ? await attempt(() => TraceRecorder.start(session)) : undefined;
    this.open.set(session, { watched: { secrets: new SeenSecrets(session), durationsMs: new Map() }, recorder });
  }

  async beforeStep(session: Session, step: Step): Promise<void> {
    const state = this.open.get(session);
    if (!state) return;
    await this.options.pause?.(session, step);
    session.options.signal?.throwIfAborted();
    if (this.isLeft(session)) throw windowClosed();
    const { recorder } = state;
    await attempt(recorder && (() => recorder.beginStep(step)));
  }

  async afterStep(session: Session, step: Step, { record, failure, withheld }: StepOutcome): Promise<void> {
    const state = this.open.get(session);
    if (!state) return;
    if (failure && this.isLeft(session) && session.effects.length === 0) throw windowClosed();
    const { watched, recorder } = state;
    await attempt(recorder && (() => recorder.endStep(failure?.message)));
    if ('value' in step && step.value.includes('{{inputs.')) await attempt(() => watched.secrets.notePasswords());
    watched.durationsMs.set(step.id, record.durationMs);
    state.stopped = Boolean(failure ?? withheld);
    Object.assign(watched, { failure, field: undefined, nearest: undefined });
    if (!failure || !this.options.explain) return;
    await attempt(async () => {
      const { target, field } = failedPart(session, step, failure);
      watched.field = field;
      watched.nearest = target && (await nearestMatches(session, target, (text) => watched.secrets.mask(text)));
    });
  }

  async closing(session: Session): Promise<void> {
    const state = this.open.get(session);
    if (!state) return;
    this.open.delete(session);
    this.wasLost ||= this.isLeft(session);
    const { watched, recorder, stopped } = state;
    if (this.options.picture && stopped) {
      watched.picture = await attempt(() => screenshotOf(session.page, watched.secrets));
    }
    watched.trace = await attempt(recorder && (() => recorder.stop(watched.secrets)), 4 * PATIENCE_MS);
    this.closed.set(session.skill.name, [...(this.closed.get(session.skill.name) ?? []), watched]);
  }

  private isLeft(session: Session): boolean {
    return this.options.headed === true && (session.isLost || session.context.pages().length === 0);
  }
}

/** The session that met the failure which is being reported, or else the last one. */
export function mostTelling(sessions: Watched[], reported = ''): Watched | undefined {
  return sessions.find(({ failure }) => failure && reported.includes(failure.message)) ?? sessions.at(-1);
}
