// One step from start to end: fill, guard, act, await what it should cause, and say what happened.

import type { Dialog } from 'playwright';
import { waitForTarget } from '../browser/locate.js';
import { isNetworkAddress } from '../browser/origins.js';
import type { ElementFacts } from '../browser/page/facts.js';
import { liveFrames, tryAsk } from '../browser/page-calls.js';
import type { Failure, StepOutcome, StepRecord } from '../browser/report.js';
import { settle, wasIgnored } from '../browser/settle.js';
import { StepFailure } from '../browser/step-failure.js';
import { lineOf } from '../browser/traffic.js';
import { SetupError, UsageError } from '../errors.js';
import { logsIn, riskOfQuestion } from '../guards/gate.js';
import { admitEffect, guard, offOrigins, Refused, undeclaredEffect } from '../guards/guards.js';
import {
  fillStep,
  fillWithSecrets,
  guardSecrets,
  secretsIn,
  typedText,
  typesOneTimeCode,
} from '../guards/step-values.js';
import type { PageDriver } from '../skill/actions/drivers.js';
import { actionOf } from '../skill/actions/table.js';
import type { Anchor } from '../skill/anchors.js';
import type { Output } from '../skill/contract.js';
import { describeExpectation } from '../skill/describe.js';
import { millisecondsOf } from '../skill/duration.js';
import { addressOf, hasTrait, type Step, targetOf } from '../skill/playbook.js';
import { withComplaints } from './complaints.js';
import { awaitCaused, awaitPerson, type Marks, marksOf } from './consequences.js';
import { confirmEffect, settleEffect } from './effect-outcome.js';
import { unlessFrozen } from './frozen.js';
import { refuseLoginPage } from './login-page.js';
import { navigate } from './navigation.js';
import { perform } from './perform.js';
import type { PerformOptions } from './perform-options.js';
import { type Repeatable, waitOutRateLimit } from './rate-limit.js';
import { readFields } from './reading.js';
import type { Session } from './session.js';

export interface StepOptions {
  /** By default, the skill's own anchor for the step. */
  anchor?: Anchor;
  timeoutMs?: number;
  quietMs?: number;
  /** Lets the page settle afterwards, follows a tab that opened and receives a download that began. */
  watch?: boolean;
  /** The step is one of the site's login steps. */
  inLogin?: boolean;
  /** The browser is cut off from the network, so the gate has nothing to stop. */
  rehearsing?: boolean;
}

interface Done {
  status: StepRecord['status'];
  reason?: string;
  output?: Output;
}

export class StepRun {
  private marks: Marks;
  private readonly anchor: Anchor | undefined;
  private readonly timeoutMs: number;
  private readonly quietMs: number | undefined;
  private readonly caused: NonNullable<StepOutcome['caused']> = {};
  private effectStarted = false;
  private acted = false;
  private repeatable: Repeatable | undefined;
  /** Thrown by the caller's `approve` or `recordIntent`. It is passed on, and never reported as a broken page. */
  private callerError: unknown;
  private dialogRefusal: Refused | undefined;

  constructor(
    private readonly session: Session,
    private readonly step: Step,
    private readonly options: StepOptions & { isThere: boolean },
  ) {
    this.marks = marksOf(session);
    const anchors = options.inLogin ? session.skill.site?.anchors : session.skill.anchors;
    this.anchor = 'anchor' in options ? options.anchor : anchors?.steps[step.id];
    const own = step.timeout === undefined ? undefined : millisecondsOf(step.timeout);
    this.timeoutMs = own ?? options.timeoutMs ?? session.timeouts.stepMs;
    // A step that names its own limit expects a long silence, so a quiet page does not end its wait.
    this.quietMs = options.quietMs ?? own ?? session.timeouts.quietMs;
  }

  async run(): Promise<StepOutcome> {
    const { session, step } = this;
    const started = performance.now();
    const { status, reason, ...rest } = await unlessFrozen(session, this.attempt()).catch((error) =>
      this.explain(error),
    );
    session.heldWrites?.allow(hasTrait(step, 'opensAddress') ? 'loading' : 'nothing');
    if (rest.output) Object.assign(session.output, rest.output);
    const record: StepRecord = {
      id: step.id,
      intent: session.mask(step.intent),
      action: step.action,
      status,
      reason: reason && session.mask(reason),
      expected: step.expect && session.mask(describeExpectation(step.expect)),
      durationMs: Math.round(performance.now() - started),
    };
    return { record, ...rest, output: session.secrets.maskAll(rest.output), caused: this.caused };
  }

  /** A confirm or prompt is dismissed unless the step says otherwise, and agreeing to one passes the gate too. */
  async answer(dialog: Dialog): Promise<void> {
    const { session, step } = this;
    if (dialog.type() === 'beforeunload') return dialog.accept();
    this.caused.dialog = session.mask(dialog.message());
    if (!step.dialog?.accept) return dialog.dismiss();
    try {
      const gated = dialog.type() !== 'alert' && !step.effect && !session.skill.contract.sandbox;
      const risk = gated ? riskOfQuestion(dialog.message()) : undefined;
      if (risk) throw undeclaredEffect(risk, `The page asked "${dialog.message()}"`);
      const { text } = step.dialog;
      // A dialog does not say which frame opened it, so every frame must be one that may see the secret.
      for (const frame of dialog.page()?.frames() ?? []) guardSecrets(session, text ?? '', frame.url());
      return await dialog.accept(text === undefined ? dialog.defaultValue() : fillWithSecrets(session, text));
    } catch (error) {
      if (error instanceof Refused) this.dialogRefusal = error;
      else if (error instanceof UsageError || error instanceof SetupError) this.callerError = error;
      return dialog.dismiss();
    }
  }

  private async attempt(): Promise<Done> {
    const { session, step } = this;
    const target = targetOf(step);
    // A one-time code lasts 30 s, so it is made only once its field is there.
    if (target && !step.optional && typesOneTimeCode(session, step)) {
      await waitForTarget(session, target, { timeoutMs: this.timeoutMs });
    }
    const filled = await fillStep(session, step, { pageUrl: session.page.url(), root: session.browserEnv.root });
    if (step.actor === 'human') {
      await awaitPerson(session, step, filled, this.marks, () => this.admit());
      return { status: 'ok' };
    }
    const first = this.actAndAwait(filled);
    await first.catch(() => undefined);
    const done = await ((await this.waitedForSite()) ? this.actAndAwait(filled) : first);
    if (done.status === 'skipped') return done;
    const refused = this.lateRefusal();
    if (refused) throw refused;
    if (this.callerError) throw this.callerError;
    if (this.effectStarted) await confirmEffect(session, step, this.marks, this.anchor);
    return done;
  }

  private async actAndAwait(filled: Step): Promise<Done> {
    const { session, step } = this;
    const done = await this.act(filled);
    if (done.status === 'skipped') return done;
    try {
      await this.awaitResult(filled);
      return done;
    } catch (error) {
      const mayRepeat = step.action === 'click' && !step.effect && error instanceof StepFailure && !this.caused.dialog;
      if (!mayRepeat || !(await wasIgnored(session, this.marks.traffic))) throw error;
      const again = await this.act(filled);
      await this.awaitResult(filled);
      return { ...again, status: 'retry', reason: 'The page ignored the first click.' };
    }
  }

  private async waitedForSite(): Promise<boolean> {
    const { session, step, repeatable, marks } = this;
    if (step.effect || !repeatable || !(await waitOutRateLimit(session, marks.traffic, repeatable))) return false;
    this.marks = marksOf(session);
    return true;
  }

  private async act(filled: Step): Promise<Done> {
    const { session } = this;
    const { onPage } = actionOf(filled);
    if (onPage) {
      if (!hasTrait(filled, 'passive')) await this.beforeAction(filled, undefined);
      if (hasTrait(filled, 'loadsPage')) session.entered.clear();
      return { status: 'ok', output: (await onPage(filled, this.pageDriver(filled))) ?? undefined };
    }
    const { typed, ...done } = await perform(session, filled, this.performOptions(filled));
    if (typed) session.lastTyped = /^\{\{inputs\.([\w-]+)\}\}\n?$/.exec(typedText(this.step))?.[1];
    return done;
  }

  private performOptions(filled: Step): PerformOptions {
    const { lastTyped, entered, inputs, options } = this.session;
    return {
      lastTyped,
      entered,
      inputs,
      capturing: options.capturing,
      careful: options.careful,
      anchor: this.anchor,
      timeoutMs: this.timeoutMs,
      quietMs: this.quietMs,
      beforeAction: (facts) => this.beforeAction(filled, facts),
    };
  }

  private pageDriver(filled: Step): PageDriver {
    const { session } = this;
    const limitMs = filled.timeout === undefined ? undefined : this.timeoutMs;
    return {
      page: session.page,
      inputs: session.inputs,
      open: async (url) => (this.options.isThere ? undefined : navigate(session, session.page, url, limitMs)),
      goBack: () => navigate(session, session.page, undefined, limitMs),
      switchTab: (index) => session.tabs.switchTo(index),
      closeTab: () => session.tabs.closeCurrent(),
      settle: () => settle(session, { timeoutMs: this.timeoutMs }),
      read: async (fields) => {
        const { output, streamed } = await readFields(session, fields, this.performOptions(filled));
        const asksPassword = await refuseLoginPage(session, this.anchor ?? session.skill.anchors.steps[filled.id]);
        Object.assign(this.caused, { streamed, asksPassword });
        return output;
      },
    };
  }

  private async beforeAction(filled: Step, facts: ElementFacts | undefined): Promise<void> {
    const { session, step } = this;
    const inLogin = this.options.inLogin === true;
    const scope = {
      contract: session.skill.contract,
      origins: session.origins,
      exploring: session.options.exploring,
      inLogin,
    };
    const purpose = guard(scope, this.options.rehearsing ? { ...filled, harmless: true } : filled, facts);
    guardSecrets(session, typedText(step), addressOf(filled) ?? facts?.origin ?? '');
    await this.admit();
    if (hasTrait(step, 'opensAddress')) this.repeatable = 'address';
    else if (facts && logsIn(filled, facts)) this.repeatable = 'login';
    const loads = hasTrait(step, 'loadsPage');
    session.heldWrites?.allow(this.effectStarted || inLogin ? 'anything' : loads ? 'loading' : (purpose ?? 'nothing'), {
      step,
      facts,
    });
    if (secretsIn(typedText(step)).length > 0) session.typed = [];
    else if ('value' in filled) session.typed.push(filled.value.trim());
    // The page was at rest before this step, so requests made while the target was being found are not the step's.
    if (this.options.watch && !this.acted)
      session.network.markBackground(session.traffic.slice(this.marks.traffic).map(lineOf), this.marks.traffic);
    this.acted = true;
  }

  private async admit(): Promise<void> {
    const { session, step } = this;
    if (!step.effect || this.effectStarted) return;
    const { effects: policy, signal, beforeEffect } = session.options;
    try {
      if (session.effects.length === 0) await beforeEffect?.(session);
      const scope = { contract: session.skill.contract, policy, started: session.effects, signal };
      session.effects.push(await admitEffect(scope, step, step.effect));
    } catch (error) {
      if (!(error instanceof Refused || error instanceof StepFailure)) this.callerError = error;
      throw error;
    }
    this.effectStarted = true;
  }

  private async awaitResult(filled: Step): Promise<void> {
    const { watch = false } = this.options;
    // Wait for what the step set off, or the next step would be blamed for its requests and would answer its dialog.
    const lingers = !this.step.expect && (this.effectStarted || this.step.dialog !== undefined);
    const settles = watch || lingers || this.session.heldWrites !== undefined;
    const options = { timeoutMs: this.timeoutMs, quietMs: this.quietMs, watch, settles };
    Object.assign(this.caused, await awaitCaused(this.session, filled.expect ?? {}, this.marks, options));
    if (watch) {
      const own = await Promise.all(
        liveFrames(this.session.page.mainFrame()).map((frame) => tryAsk(frame, 'unpromptedLines')),
      );
      this.session.network.markBackground(
        own.flatMap((lines) => lines ?? []),
        this.marks.traffic,
      );
    }
  }

  /** What the guards stopped after the action itself had been let through. */
  private lateRefusal(): Refused | undefined {
    const { session } = this;
    const held = session.heldWrites?.take();
    this.caused.write ??= held;
    if (held && session.heldWrites?.holds)
      return undeclaredEffect('write', `The page tried to send ${held}, which was held back`);
    const document = session.network.documentOf(session.page);
    const address = document?.blocked === 'origin' ? document.url : session.page.url();
    return isNetworkAddress(address) && (document?.blocked === 'origin' || !session.origins.allows(address))
      ? offOrigins(address)
      : this.dialogRefusal;
  }

  private async explain(thrown: unknown): Promise<Done & Omit<StepOutcome, 'record'>> {
    const { session, step } = this;
    if (this.callerError) throw this.callerError;
    session.throwIfLost();
    const error = thrown instanceof Refused ? thrown : (this.lateRefusal() ?? thrown);
    const message = session.mask((await withComplaints(session, error)).split('\n')[0] ?? '');
    const kind = error instanceof StepFailure ? error.kind : 'not-actionable';
    const failure: Failure = { kind, message, stepId: step.id, ...(this.options.inLogin && { inLogin: true }) };

    if (this.effectStarted && session.options.effects.mode === 'ask') {
      const happened = await settleEffect(session, step, this.marks);
      session.throwIfLost();
      if (happened) return { status: 'ok', reason: `Confirmed by reading it back. ${message}` };
      return { status: 'failed', reason: message, failure, uncertain: happened === undefined };
    }
    if (thrown instanceof UsageError || thrown instanceof SetupError) throw thrown;
    if (error instanceof Refused)
      return { status: 'skipped', reason: message, withheld: { ...error.refusal, reason: message } };
    return { status: 'failed', reason: message, failure };
  }
}
