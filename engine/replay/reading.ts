// Extraction with no model: fields, lists, tables and paged lists.

import { setTimeout as sleep } from 'node:timers/promises';
import { recognise } from '../anchors/recognise.js';
import { frameOf } from '../browser/locate.js';
import type { Raw } from '../browser/page/raw.js';
import { liveFrames, tryAsk } from '../browser/page-calls.js';
import { DEFAULT_TIMEOUT_MS, STILL_MS, type Tab, TRIAL_QUIET_MS, until } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Output } from '../skill/contract.js';
import { describeTarget } from '../skill/describe-target.js';
import type { Field } from '../skill/field.js';
import { readWholeList } from './lists.js';
import type { PerformOptions } from './perform-options.js';
import type { Reading } from './read-once.js';
import { readOnce } from './read-once.js';
import type { Session } from './session.js';
import { typed } from './values.js';

type Look = Awaited<ReturnType<typeof readOnce>>;

/** On a page that never keeps still, a value that stays the same for this long has stopped counting up. */
const STEADY_MS = 100;
/** A message between frames shows as no timer or request while it is on its way, so it is given this long. */
const MESSAGE_MS = 100;
/** Enough to tell a list from the one before it. */
const VALUES_COMPARED = 12;

function valuesOf(raw: Raw): string[] {
  if (raw === null || typeof raw === 'string') return [raw ?? ''];
  return Object.values(raw).slice(0, VALUES_COMPARED).flatMap(valuesOf).slice(0, VALUES_COMPARED);
}

function repliesIn({ traffic }: Tab): number {
  return traffic.filter(({ status, background }) => status !== undefined && !background).length;
}

/** Waits for the value that answers the last action, and not for the page to fall quiet. */
class FieldReader {
  /** Set if a stream was waited for: whether the value changed meanwhile. */
  streamed: boolean | undefined;
  private last: Look | undefined;
  private seen: { text: string; since: number } | undefined;
  /** A new value that was seen while other work went on. If it goes by itself, it was a toast. */
  private passing: { look: Look; replies: number } | undefined;
  private readonly started = performance.now();

  constructor(
    private readonly session: Session,
    private readonly name: string,
    private readonly field: Field,
    private readonly options: PerformOptions,
  ) {}

  async read(): Promise<Reading> {
    const { field, name } = this;
    const answer = await until(this.session, (thorough) => this.look(thorough), this.options);
    // A value that stays empty once the page is quiet is the page's answer.
    if (answer ?? this.last?.count === 1) return answer ?? (this.last as Look);
    const what = describeTarget(field.target);
    if (this.last?.count)
      throw new StepFailure('target-ambiguous', `${this.last.count} elements match ${what}, the place of ${name}.`);
    throw new StepFailure('target-missing', `Nothing on the page matches ${what}, the place of ${name}.`);
  }

  private async look(thorough: boolean): Promise<Look | undefined> {
    for (;;) {
      const began = performance.now();
      const look = await readOnce(
        this.session,
        this.field,
        !!this.options.anchor?.fields?.[this.name],
        thorough && !this.last?.count,
      );
      this.last = look;
      if (look.count === 0 && this.passing?.replies === repliesIn(this.session)) return this.passing.look;
      if (!look.ready) return undefined;
      const isOverdue = began - this.started > (this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
      if ((await this.isAnswer(look, began)) || isOverdue) return look;
      await tryAsk(this.session.page.mainFrame(), 'nextChange', STILL_MS);
    }
  }

  private async isAnswer(look: Look, began: number): Promise<boolean> {
    const { session, field, options } = this;
    const text = JSON.stringify(look.raw);
    if (this.seen && this.seen.text !== text && this.streamed === false) this.streamed = true;
    if (this.seen?.text !== text) this.seen = { text, since: began };

    const frame = await frameOf(session.page, field.target);
    const [state, outer] = await Promise.all([
      frame && tryAsk(frame, 'answerState', valuesOf(look.raw), session.ignored ?? []),
      frame === session.page.mainFrame() ? undefined : tryAsk(session.page.mainFrame(), 'rest', 0, 0, session.ignored),
    ]);
    if (!state) return false;
    const known = [...state.known, ...(outer?.known ?? [])];
    const isTrial =
      (options.quietMs ?? Number.POSITIVE_INFINITY) <= TRIAL_QUIET_MS && options.anchor?.streamed !== true;
    const awaitsStream = state.awaits === 'stream' && options.anchor?.streamed !== false && !isTrial;
    if (awaitsStream) this.streamed ??= false;
    const isBusy = state.awaits === 'work' || awaitsStream || !!outer?.pending || session.requestsInFlight(known) > 0;
    this.passing = isBusy && state.isToast ? { look, replies: repliesIn(session) } : undefined;
    if (isBusy) {
      this.seen.since = performance.now();
      return false;
    }
    if (state.isUnanswered && !state.isNew && this.streamed === false && !session.options.capturing) {
      throw new StepFailure(
        'expectation',
        `The site has not answered the last step, so ${this.name} may be the old value.`,
      );
    }
    const now = performance.now();
    return state.stillMs >= Math.max(STILL_MS, now - began) || began - this.seen.since >= STEADY_MS;
  }
}

export async function readFields(
  session: Session,
  fields: Record<string, Field>,
  options: PerformOptions,
): Promise<{ output: Output; streamed?: boolean }> {
  const output: Output = {};
  let streamed: boolean | undefined;
  if (liveFrames(session.page.mainFrame()).length > 1) await sleep(MESSAGE_MS);
  for (const [name, field] of Object.entries(fields)) {
    const old = options.anchor?.fields?.[name];
    const reader = new FieldReader(session, name, field, options);
    const { raw, fingerprint } = await reader.read();
    streamed = streamed || (reader.streamed ?? streamed);
    if (old && fingerprint)
      recognise(session, fingerprint, { target: field.target, old: old.element, rivals: old.rivals, use: 'read' });
    const all = Array.isArray(raw) ? await readWholeList(session, name, field, raw, options) : raw;
    output[name] = typed(all, field, name);
  }
  return { output, streamed };
}
