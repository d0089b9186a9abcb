// Replays a draft and writes down what repair will need: semantic targets, expectations, fingerprints, achievements.

import { anchorOf } from '../anchors/anchoring.js';
import { expectationFrom, splitExpectation, withExpectation } from '../anchors/expecting.js';
import { markSeen, type Sighted, targetOfSighted } from '../anchors/survey.js';
import { achievementBetween, type Glance, glance } from '../anchors/witness.js';
import { tryAsk } from '../browser/page-calls.js';
import type { RunReport, StepOutcome } from '../browser/report.js';
import type { Stage } from '../browser/stage.js';
import { unmet } from '../replay/expectation.js';
import { replay } from '../replay/replay.js';
import type { Session } from '../replay/session.js';
import type { Anchor, Anchors } from '../skill/anchors.js';
import type { Effect, Inputs } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import { fillAll } from '../skill/placeholders.js';
import { type Expectation, type Playbook, type Point, type Step, targetOf } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import type { Target } from '../skill/target.js';
import { takeFields } from './capture-fields.js';
import { findElement } from './recorded-element.js';

export interface CaptureOptions {
  inputs: Inputs;
  /** For each step, other targets that may name its element, best first. */
  alternatives?: Record<string, Target[]>;
  /** For each step, where in its element the recorded click landed. */
  points?: Record<string, Point>;
  /** The playbook that was repaired. Its targets and steps are left as they are, so that the diff is small. */
  repairing?: Playbook;
  /** The steps are the site's login steps. */
  inLogin?: boolean;
  signal?: AbortSignal;
}

export interface Captured {
  playbook: Playbook;
  anchors: Anchors;
  /** The effects that the gate met, by the names that their steps now carry. */
  effects: Record<string, Effect>;
  report: RunReport;
}

interface Taken {
  step: Step;
  anchor: Anchor;
  element?: Sighted;
  /** Its expectation is still to be written. */
  open: boolean;
}

class Capture {
  readonly taken = new Map<string, Taken>();
  readonly dropped = new Set<string>();
  readonly effects: Record<string, Effect> = {};
  private last: Taken | undefined;
  private opening: Glance | undefined;

  constructor(private readonly options: CaptureOptions) {}

  async run(session: Session, drafted: Step): Promise<StepOutcome> {
    const { repairing, inLogin } = this.options;
    const taken = await this.take(session, await this.aimed(session, drafted));
    const { derived, binding } = splitExpectation(taken.step, [
      ...(repairing?.steps ?? []),
      ...session.skill.playbook.steps,
    ]);
    const before = await glance(session);
    const since = session.traffic.length;
    await markSeen(session.page);

    const step = repairing ? withExpectation(taken.step, binding) : taken.step;
    const outcome = await session.runStep(step, { anchor: undefined, watch: true, inLogin });
    this.taken.set(step.id, taken);
    if (outcome.withheld?.kind === 'gate' && !step.effect && !repairing)
      this.declareEffect(taken, outcome.withheld.risk);
    if (outcome.failure || outcome.withheld || outcome.record.status === 'skipped') return outcome;

    const after = await glance(session);
    if (step.action === 'navigate') this.opening ??= after;
    taken.anchor.achieved = achievementBetween(before, after);
    const namesOldTarget = !sameData(derived, splitExpectation(taken.step, session.skill.playbook.steps).derived);
    const isStale =
      repairing && (namesOldTarget || (await unmet(session, fillAll(derived, session), since)) !== undefined);
    const { newTab, download } = outcome.caused ?? {};
    const seen: Expectation = { ...(newTab && { newTab }), ...(download && { download: { type: download.type } }) };
    taken.step = withExpectation(taken.step, { ...seen, ...(isStale ? binding : taken.step.expect) });
    taken.open = !taken.step.expect && (!!isStale || !repairing?.steps.some(({ id }) => id === step.id));
    if (!repairing) this.dropFocusClick(taken);
    this.last = taken;
    return outcome;
  }

  /** A click goes to the middle of its target, unless the page shows that the recorded point matters. */
  private async aimed(session: Session, step: Step): Promise<Step> {
    const [at, ways] = [this.options.points?.[step.id], this.options.alternatives?.[step.id]];
    const element = at && ways && (await findElement(session, ways, { recorded: true, wait: !step.optional }));
    const matters = element && (await tryAsk(element.frame, 'pointMatters', element.id, step.action));
    return matters ? ({ ...step, at } as Step) : step;
  }

  private async take(session: Session, step: Step): Promise<Taken> {
    if (step.action === 'extract')
      return { ...(await takeFields(session, step, { ...this.options, opening: this.opening })), open: false };
    const alternatives = this.options.alternatives?.[step.id];
    if (step.action === 'wait' && step.expect?.visible && alternatives) {
      const shown = await findElement(session, alternatives, { recorded: true });
      const visible = (shown && (await targetOfSighted(session, shown, 'read'))) ?? step.expect.visible;
      return { step: { ...step, expect: { ...step.expect, visible } }, anchor: {}, open: false };
    }
    const drafted = targetOf(step);
    const wholeControl = /click|check/.test(step.action) && !('at' in step && step.at) && !this.options.repairing;
    const finding = { control: wholeControl, wait: !step.optional, recorded: !!alternatives, timeout: step.timeout };
    const element = drafted && (await findElement(session, alternatives ?? [drafted], finding));
    if (!element) return { step, anchor: {}, open: false };
    // A target that an author or the doer wrote stands, and a recorder's selectors are replaced.
    const isRecorded = !!alternatives || !!drafted.css || !!drafted.xpath;
    const named = isRecorded && !this.options.repairing ? await targetOfSighted(session, element, 'act') : undefined;
    const action = step.action === 'fill' && element.actions[0] === 'select' ? 'select' : step.action;
    const anchor = await anchorOf(session, element, 'act');
    return { step: { ...step, action, target: named ?? drafted } as Step, anchor, element, open: false };
  }

  private declareEffect(taken: Taken, risk: Effect['risk'] | 'origin'): void {
    const called = taken.element?.fingerprint.name || taken.step.id;
    const name =
      called
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.slice(0, 4)
        .join('-') ?? taken.step.id;
    this.effects[name] = { risk: risk === 'origin' ? 'write' : risk };
    taken.step = { ...taken.step, effect: name };
  }

  /** People click a field before they type in it. Unless that opened something, filling does the same. */
  private dropFocusClick(entry: Taken): void {
    const click = this.last;
    const { appeared = [], vanished = [] } = click?.anchor.achieved ?? {};
    const sameField = click?.element?.frame === entry.element?.frame && click?.element?.id === entry.element?.id;
    const isIdle = appeared.length + vanished.length === 0;
    if (click?.step.action !== 'click' || !('value' in entry.step) || !sameField || !isIdle) return;
    this.dropped.add(click.step.id);
    entry.anchor = { ...click.anchor, achieved: entry.anchor.achieved };
  }
}

/** Stops before any effect, unless the site is a sandbox. Steps that did not run are returned as they came. */
export async function capture(stage: Stage, skill: Skill, options: CaptureOptions): Promise<Captured> {
  const capturing = new Capture(options);
  const report = await replay(stage, skill, {
    inputs: options.inputs,
    effects: { mode: 'stop' },
    route: 'ui',
    exploring: true,
    signal: options.signal,
    ...(options.inLogin && { login: false }),
    intercept: (session, step) => capturing.run(session, step),
  });
  const kept = skill.playbook.steps
    .filter(({ id }) => !capturing.dropped.has(id))
    .map((step) => capturing.taken.get(step.id) ?? { step, anchor: {}, open: false });
  const steps = kept.map(({ step, anchor, open }, index) =>
    open ? withExpectation(step, expectationFrom(step, anchor, kept[index + 1])) : step,
  );
  // What could not be seen this time, such as the steps after an effect, keeps the evidence that it had.
  const anchors = kept.map(({ step, anchor }) => [step.id, { ...skill.anchors.steps[step.id], ...anchor }]);
  return {
    playbook: { ...skill.playbook, steps },
    anchors: { ...skill.anchors, steps: Object.fromEntries(anchors) },
    effects: capturing.effects,
    report,
  };
}
