// Keeps one browser at the state of a plan, and takes a plan one option further.

import { splitExpectation, withExpectation } from '../anchors/expecting.js';
import { isWrite, matters } from '../anchors/requests.js';
import { markSeen } from '../anchors/survey.js';
import { type Glance, glance } from '../anchors/witness.js';
import type { StepOutcome } from '../browser/report.js';
import type { Stage } from '../browser/stage.js';
import { unmet } from '../replay/expectation.js';
import { openSession } from '../replay/open-session.js';
import type { Session } from '../replay/session.js';
import type { Anchor } from '../skill/anchors.js';
import { sameValue } from '../skill/compare.js';
import { fillAll } from '../skill/placeholders.js';
import { type Expectation, hasTrait, type Step, type StepWith } from '../skill/playbook.js';
import {
  filtersOtherwise,
  isSettled,
  type Judgement,
  judge,
  judgeRequests,
  requestsAfter,
} from '../verify/achievement.js';
import { BRIEF_QUIET_MS } from '../verify/probing.js';
import { anchorAt, type Case, type Debt, type Option, type Plan } from './plan.js';

const STEP_TIMEOUT_MS = 8000;

/** What a session follows by itself. The rest of an expectation is judged here, where it may be met later. */
function consequencesOf({ expect }: Step): Expectation {
  return { ...(expect?.newTab && { newTab: true }), ...(expect?.download && { download: expect.download }) };
}

export class Walker {
  private session: Session | undefined;
  private at: Plan | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly mending: Case,
    private readonly signal?: AbortSignal,
  ) {}

  isAt(plan: Plan): boolean {
    return this.at === plan;
  }

  /** The session has been used for something else. */
  lose(): void {
    this.at = undefined;
  }

  /** A browser cannot go back a step, so an earlier state is reached by replaying to it in a fresh one. */
  async goTo(plan: Plan): Promise<Session | undefined> {
    if (this.at === plan) return this.session;
    await this.close();
    const { skill, inputs, inLogin } = this.mending;
    const options = {
      inputs,
      effects: { mode: 'stop' },
      exploring: true,
      login: !inLogin,
      signal: this.signal,
    } as const;
    const session = await openSession(this.stage, skill, options);
    this.session = session;
    for (const step of plan.steps) {
      const { failure, withheld } = await this.run(session, step, undefined);
      if (failure || withheld) return undefined;
    }
    this.at = plan;
    return session;
  }

  private async run(session: Session, step: Step, anchor: Anchor | undefined): Promise<StepOutcome> {
    // What an added move reveals counts as revealed by the old step before it, as the anchors have it.
    const marks = !hasTrait(step, 'reads') && this.mending.skill.playbook.steps.some(({ id }) => id === step.id);
    if (marks) await markSeen(session.page);
    const options = {
      anchor,
      watch: true,
      quietMs: BRIEF_QUIET_MS,
      timeoutMs: STEP_TIMEOUT_MS,
      inLogin: this.mending.inLogin,
    };
    const outcome = await session.runStep(withExpectation(step, consequencesOf(step)), options);
    if (marks && /failed|skipped/.test(outcome.record.status)) await markSeen(session.page, 'unmarkSeen');
    return outcome;
  }

  /** The fields of an extraction that do not give what is expected, as they are written. */
  async brokenFields(session: Session, step: StepWith<'reads'>, anchor: Anchor | undefined): Promise<string[]> {
    const broken: string[] = [];
    for (const [name, field] of Object.entries(step.fields)) {
      const { failure, output } = await this.run(session, { ...step, fields: { [name]: field } }, anchor);
      const expected = this.mending.expected[name];
      if (failure || (expected !== undefined && !sameValue(output?.[name], expected))) broken.push(name);
      if (field.next) this.lose();
    }
    return broken;
  }

  /** The plan one option further, or the reason why the option does not work. */
  async advance(plan: Plan, option: Option): Promise<Plan | string> {
    const session = await this.goTo(plan);
    if (!session) return 'the steps before it did not replay';
    const anchor = option.covers > 0 ? anchorAt(this.mending, plan.index + option.covers - 1) : {};
    const before = await glance(session);
    let [stopped, skipped] = [false, false];
    for (const step of option.steps) {
      const written = option.change === 'none' ? anchor : undefined;
      if (hasTrait(step, 'reads')) {
        const [broken] = await this.brokenFields(session, step, written);
        if (broken) return `${broken} does not read as expected`;
        continue;
      }
      const { failure, withheld, record } = await this.run(session, step, written);
      stopped = !!step.effect && withheld?.kind === 'gate';
      skipped = record.status === 'skipped';
      if (!failure && (!withheld || stopped)) continue;
      if (!/^(target-|wrong-target)|covered|disabled/.test(`${failure?.kind} ${failure?.message}`)) this.lose();
      return failure?.message ?? withheld?.reason ?? '';
    }
    const after = await glance(session);
    const isIdle = before.state === after.state && option.steps.every(({ action }) => /^(click|hover)$/.test(action));
    const wasLively = !!option.trust && anchor.achieved?.changed && anchor.element?.role !== 'textbox';
    if (isIdle && !stopped && !skipped && option.steps.length > 0 && (option.change === 'added' || wasLively)) {
      if (wasLively) await markSeen(session.page, 'unmarkSeen');
      return 'it changed nothing';
    }
    this.lose();
    const next = await this.account(session, plan, option, { anchor, before, after, stopped, skipped });
    if (typeof next !== 'string') this.at = next;
    return next;
  }

  private async account(
    session: Session,
    plan: Plan,
    option: Option,
    done: { anchor: Anchor; before: Glance; after: Glance; stopped: boolean; skipped: boolean },
  ): Promise<Plan | string> {
    const { anchor, before, after, stopped, skipped } = done;
    const olds = this.mending.skill.playbook.steps;
    const old = option.covers > 0 ? olds[plan.index + option.covers - 1] : undefined;
    const { trust, change } = option;
    const achieved = skipped || !old || hasTrait(old, 'opensAddress', 'reads') ? undefined : anchor.achieved;
    // A dropped step's request may have been made by the step before it, as when a search became live.
    const since = change === 'dropped' ? { ...before, requests: [] } : before;
    let judgement: Judgement = achieved ? judge(achieved, since, after) : 'neutral';
    if (judgement === 'contradicted') return 'it did something other than the old step did';
    if (change === 'dropped' && !achieved?.requests.some(matters)) judgement = 'neutral';

    const isWeak = trust === 'likely' || trust === 'tied';
    const isCommand = !!old && !('value' in old) && !hasTrait(old, 'ticks');
    const requests = judgeRequests(achieved?.requests ?? [], after.requests.slice(since.requests.length));
    if (isWeak && !isCommand && achieved && requests !== 'same' && filtersOtherwise(achieved, since, after))
      return 'it leaves other rows than the old step did';
    if (stopped && isWeak) return 'an effect cannot be tried, and its control is not clearly the same one';

    // Another address may be a page on the way, from which a later move makes the old request. Until then it is owed.
    if (isCommand && (change === 'dropped' || (trust && trust !== 'named')) && requests === 'moved') {
      if (achieved?.requests.some(isWrite)) return 'it calls another address than the old step did';
      judgement = 'unmet';
    }
    if (isCommand && isWeak && requests === 'missing') return 'it does not make the request that the old step made';

    const binding = old && !skipped ? splitExpectation(old, olds).binding : {};
    // What a dropped step showed has been judged already, and may be gone by the time that its request is made.
    const due = change === 'dropped' && achieved ? { achieved: { ...achieved, appeared: [], vanished: [] } } : anchor;
    const later = change === 'dropped' ? requestsAfter(this.mending.skill, plan.index) : [];
    const owed: Debt[] = old && !stopped ? [{ anchor: judgement === 'unmet' ? due : {}, since, binding, later }] : [];
    const steps = [...plan.steps, ...option.steps];
    const debts = await this.stillOwed(session, [...plan.debts, ...owed], after, steps);
    const [stepId] = option.steps.map(({ id }) => id);
    // Two lists may offer the same choices, so seeing them does not show which list this is.
    const opensChoices = isCommand && anchorAt(this.mending, plan.index + option.covers).element?.role === 'option';
    const opener = change === 'dropped' && opensChoices && plan.moves > 0 ? plan.steps.at(-1)?.id : undefined;
    // Any entry closes a list or a dialog, so its closing does not show which entry this is.
    const onlyCloses = !!anchor.element?.fresh && requests !== 'same' && (achieved?.appeared.length ?? 0) < 2;
    const doubted = isWeak && (judgement !== 'confirmed' || opensChoices || onlyCloses) ? stepId : opener;
    const doubt = doubted ? [{ id: doubted, trust: trust ?? 'likely' }] : [];
    return {
      steps,
      index: plan.index + option.covers,
      cost: plan.cost + option.cost + doubt.length * 0.5,
      taken: [...plan.taken, option],
      moves: option.covers > 0 ? 0 : plan.moves + Number(!option.steps[0]?.optional),
      debts,
      doubts: [...plan.doubts, ...doubt],
      stopped,
    };
  }

  /** An expectation that a later step meets is moved to that step, in `steps`. */
  private async stillOwed(session: Session, debts: Debt[], now: Glance, steps: Step[]): Promise<Debt[]> {
    const open: Debt[] = [];
    for (const debt of debts) {
      const { newTab, download, readBack, ...onPage } = debt.binding;
      const isShown = (await unmet(session, fillAll(onPage, session), 0)) === undefined;
      const { achieved } = debt.anchor;
      const last = steps.at(-1);
      if (!isShown || (achieved && !isSettled(achieved, debt, now))) {
        open.push(debt);
        const kept = Object.entries(last?.expect ?? {}).filter(([key, value]) => Reflect.get(onPage, key) !== value);
        if (last) steps.splice(-1, 1, withExpectation(last, Object.fromEntries(kept)));
      } else if (last) steps.splice(-1, 1, withExpectation(last, { ...last.expect, ...onPage }));
    }
    return open;
  }

  async close(): Promise<void> {
    this.lose();
    await this.session?.close();
    this.session = undefined;
  }
}
