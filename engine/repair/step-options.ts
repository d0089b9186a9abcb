// The ways to account for one old step that acts on an element: find it again, drive it another way, or drop it.

import { labelsShown, likeness } from '../anchors/likeness.js';
import { describeChange, describeElement } from '../anchors/look-alike.js';
import { isWrite } from '../anchors/requests.js';
import {
  type Candidate,
  coverOf,
  findCandidates,
  offersOption,
  type Scene,
  targetOfCandidate,
} from '../anchors/survey.js';
import { wordsOf } from '../browser/page/text.js';
import { agrees } from '../guards/gate.js';
import type { Fingerprint } from '../skill/anchors.js';
import { fill, fillAll } from '../skill/placeholders.js';
import { type Step, targetOf } from '../skill/playbook.js';
import type { Target } from '../skill/target.js';
import { isAssent } from '../verify/substitute.js';
import { choosingByClick, choosingFromSelect } from './choosing.js';
import { dropping } from './dropping.js';
import { type Asking, confirmations, dismissals, openings, readsAsEffect } from './moves.js';
import { anchorAt, type Case, type Option } from './plan.js';
import { canDo, isTrusted, type Ranked, rank } from './re-anchor.js';
import { respelled } from './respelling.js';
import { COST, LIMIT, SCORE } from './weights.js';

/** The step as it must be written for this kind of control. */
function reworked(step: Step, { actions, fingerprint }: Candidate): Step {
  if (step.action !== 'fill' && step.action !== 'select') return step;
  const takesText = actions[0] === 'fill' && (step.action === 'fill' || fingerprint.role !== 'combobox');
  return { ...step, action: takesText ? 'fill' : 'select' };
}

/** "Inbox" is "Inbox 3" today and "Inbox 4" tomorrow, so it is named by its words alone. */
async function withoutCount(
  scene: Scene,
  old: Fingerprint | undefined,
  element: Candidate,
): Promise<Target | undefined> {
  const { role, text } = element.fingerprint;
  const words = /^[([]?\d*[)\]]?\s*(\D{3,}?)\s*[([]?\d*\+?[)\]]?$/.exec(text)?.[1];
  if (!old || !role || !words || !/\d/.test(text) || /\d/.test(old.name + old.text)) return undefined;
  const target = { role, hasText: words };
  const [found, other] = await findCandidates(scene, fillAll(target, scene));
  return found?.id === element.id && found.frame === element.frame && !other ? target : undefined;
}

async function reAnchoring({ scene, anchor }: Asking, step: Step, ranked: Ranked, place: number): Promise<Option[]> {
  const { element, trust, score } = ranked;
  const target =
    (await withoutCount(scene, anchor.element, element)) ??
    (await targetOfCandidate(scene, element, 'act', targetOf(step)?.within?.hasText));
  const isList = 'value' in step && step.action === 'fill' && element.fingerprint.tag === 'select';
  if (!target || !anchor.element || (isList && !(await offersOption(element, fill(step.value, scene))))) return [];
  const [was = '', is = ''] = [anchor.element, element.fingerprint].map((print) => labelsShown(print)[0]);
  const intent = was && is ? step.intent.replace(`"${was}"`, () => `"${is}"`) : step.intent;
  const changed = reworked({ ...step, intent }, element);
  const note = describeChange(anchor.element, element.fingerprint);
  const cost = COST.trust[trust] + place + (isTrusted(ranked) ? 0 : 1 - score - ranked.meaning / 2);
  const change = changed.action === step.action ? 're-anchored' : 'reworked';
  const options: Option[] = [{ change, steps: [{ ...changed, target } as Step], covers: 1, cost, trust, note }];
  const value =
    changed.action === 'fill' && respelled(changed.value, scene.inputs, anchor.element, element.fingerprint);
  if (value) {
    const steps = [{ ...changed, target, value } as Step];
    options.push({
      change: 'reworked',
      steps,
      covers: 1,
      cost: cost + COST.respelled,
      trust,
      note: `${describeElement(element.fingerprint)} takes the date in another way`,
    });
  }
  if (changed.action === 'fill' && (step.action === 'select' || element.fingerprint.role === 'combobox')) {
    // A text box may only narrow a list, from which the value must still be picked.
    const picking = { ...changed, action: 'select', target } as Step;
    options.push({ change: 'reworked', steps: [picking], covers: 1, cost: cost + COST.pickAfterTyping, trust, note });
  }
  return options;
}

async function reAnchorings(asking: Asking, step: Step, ready: Ranked[]): Promise<Option[]> {
  const each = await Promise.all(ready.map((ranked, place) => reAnchoring(asking, step, ranked, place)));
  const roleAt = (place: number): string | undefined => ready[place]?.element.fingerprint.role;
  return each.flatMap((options, place) => {
    const others = each.filter((_, other) => other !== place && roleAt(other) === roleAt(place));
    return options.map((option) => ({ ...option, ties: others.flatMap(([first]) => first?.steps ?? []) }));
  });
}

/** A question that was answered with "Yes" or "OK" may now be answered by repeating the command that raised it. */
function answering(mending: Case, { plan, anchor: { element: old }, controls }: Asking): Ranked[] {
  const asked = anchorAt(mending, plan.index - 1).element;
  const [verb] = wordsOf(asked?.name || asked?.text || '');
  if (!old || !verb || !isAssent(old)) return [];
  return controls
    .filter(({ fingerprint: { role, name, fresh } }) => fresh && role === 'button' && wordsOf(name)[0] === verb)
    .map((element) => ({ ...likeness(old, element.fingerprint), element, trust: 'likely' }));
}

/** An effect's control may now only ask "Are you sure?". The answer is then the effect, as its rehearsal must show. */
function confirming({ plan, anchor: { element: old }, controls }: Asking, step: Step): Ranked[] {
  if (!old || !step.effect || plan.moves === 0) return [];
  return controls
    .filter(
      ({ visible, layer, fingerprint: { role, name } }) =>
        visible && layer !== undefined && role === 'button' && agrees(name),
    )
    .map((element) => ({ ...likeness(old, element.fingerprint), element, trust: 'likely' }));
}

export async function stepOptions(mending: Case, asking: Asking, step: Step): Promise<Option[]> {
  const { scene, anchor, controls } = asking;
  const old = anchor.element;
  const mayBeEffect = !!step.effect || !!anchor.achieved?.requests.some(isWrite);
  const able = old ? controls.filter((element) => canDo(step, element, old)) : [];
  const shown = rank(
    anchor,
    able.filter(({ visible }) => visible),
  ).filter((ranked) => ranked.meaning >= SCORE.sameCommand || mayBeEffect || !readsAsEffect(ranked.element));
  const unseen = controls.filter(({ visible }) => !visible);
  const hidden = rank(
    anchor,
    able.filter(({ visible }) => !visible),
    'act',
    SCORE.leastHidden,
  ).slice(0, 2);
  const written = targetOf(step);
  const [current] = written ? await findCandidates(scene, fillAll(written, scene)) : [];
  // A secret is not typed into a field on trial, unless that is a password field.
  const isSecret = 'value' in step && step.value.includes('secrets.') && old?.attributes.type !== 'password';
  // The step before still brings something up, and what was there without it is not that.
  const wasOpened = !!old?.fresh && asking.plan.taken.findLast(({ covers }) => covers > 0)?.change !== 'dropped';
  const mayBeGuessed = ({ element }: Ranked): boolean =>
    !isSecret && !(wasOpened && element.fingerprint.fresh === false);
  const ready = [...answering(mending, asking), ...confirming(asking, step), ...shown]
    .filter((ranked) => !ranked.element.disabled && (isTrusted(ranked) || mayBeGuessed(ranked)))
    .slice(0, LIMIT.candidates);
  // A step that opened something may be done by whatever opens it now.
  const next = anchorAt(mending, asking.plan.index + 1);
  const opened = next.fresh ? next.element : undefined;
  const shut = opened ? rank(next, unseen, 'act').filter(isTrusted).slice(0, 1) : [];
  const outOfReach = [...shut, ...hidden, ...shown.slice(0, 2).filter(({ element }) => element.disabled)].map(
    ({ element }) => element,
  );
  const situation = { ...asking, outOfReach, opened };

  const likeliest = current ?? ready[0]?.element;
  const layer = likeliest && (await coverOf(likeliest));
  const isFound = !!current || ready.some(isTrusted);
  const isCovered = layer !== undefined || (!isFound && controls.some((control) => control.visible && control.layer));
  const wasInPopUp = [1, 2, 3].some((back) => anchorAt(mending, asking.plan.index - back).element?.fresh);
  const found = await Promise.all([
    reAnchorings(asking, step, ready),
    choosingByClick(asking, step),
    current ? [] : choosingFromSelect(mending, asking),
    dropping(mending, asking, step, shown),
    isCovered || wasInPopUp ? confirmations(situation) : [],
    isCovered ? dismissals(situation, layer) : [],
    openings({
      ...situation,
      controls: controls.filter(
        (control) => !!step.effect || control.opens || !ready.some(({ element }) => element === control),
      ),
    }),
  ]);
  const isAsWritten = ({ steps }: Option): boolean => JSON.stringify(steps) === JSON.stringify([step]);
  return found.flat().filter((option) => !isAsWritten(option));
}
