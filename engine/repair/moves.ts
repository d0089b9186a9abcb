// The harmless moves that the search may add: dismiss an overlay, open a menu or tab, go on, or apply what was entered.

import { APPLIES, CONFIRMS, DESTROYS, DISMISSALS, GOES_ON, UNDOES } from '../anchors/lexicon.js';
import { isField, isIcon, labelsShown } from '../anchors/likeness.js';
import { wasThereBefore } from '../anchors/look-alike.js';
import { isWrite } from '../anchors/requests.js';
import { type Candidate, findCandidates, type Scene, targetOfCandidate } from '../anchors/survey.js';
import type { PageSnapshot } from '../anchors/witness.js';
import { coverage, textLikeness } from '../anchors/words.js';
import { wordsOf } from '../browser/page/text.js';
import { judgeAction } from '../guards/gate.js';
import type { Anchor, Fingerprint } from '../skill/anchors.js';
import { fillAll } from '../skill/placeholders.js';
import { hasTrait, type Step, targetOf } from '../skill/playbook.js';
import type { Option, Plan } from './plan.js';
import { CLICK_POINTS, COST, LIMIT } from './weights.js';

export interface Situation {
  scene: Scene;
  plan: Plan;
  controls: Candidate[];
  /** The anchor of the old step that cannot go on. */
  anchor: Anchor;
  /** Elements that look like its target, but are hidden or disabled. */
  outOfReach: Candidate[];
  /** What the old step brought into sight for the next one. */
  opened?: Fingerprint;
  freeId(base: string): string;
}

/** What is known before the page has been searched for the step's target. */
export type Asking = Omit<Situation, 'outOfReach'> & { now: PageSnapshot };

function labelShown({ fingerprint }: Candidate): string {
  return labelsShown(fingerprint)[0] ?? '';
}

export function isDismissal(label: string): boolean {
  return DISMISSALS.some((words) => words.test(label));
}

export function resolved(href: string, base: string): string | undefined {
  return URL.canParse(href, base) ? new URL(href, base).href : undefined;
}

/** The gate's own judgement, asked ahead of time. In a sandbox it is the only time that it is asked. */
export function readsAsEffect({ frame, fingerprint: { role, name, text, tag, attributes } }: Candidate): boolean {
  const facts = {
    role,
    name,
    text,
    tag,
    type: attributes.type ?? '',
    origin: '',
    formHasPassword: false,
    isSearch: false,
  };
  const destination = attributes.href?.startsWith('#') === false ? resolved(attributes.href, frame.url()) : undefined;
  return !!judgeAction({ id: '', intent: '', action: 'click', target: {} }, { ...facts, destination }).risk;
}

function isClickable(element: Candidate): boolean {
  return (
    element.visible &&
    !element.disabled &&
    element.signs.length > 0 &&
    // A link for the keyboard alone, such as "Skip to content", lies off the page.
    element.fingerprint.box[0] + element.fingerprint.box[2] > 0 &&
    element.fingerprint.box[1] + element.fingerprint.box[3] > 0 &&
    /click|check/.test(element.actions[0] ?? '') &&
    element.fingerprint.text.length <= LIMIT.commandLength
  );
}

async function clicking(
  situation: Situation,
  element: Candidate,
  verb: string,
  cost: number,
  optional = false,
): Promise<Option[]> {
  const target = await targetOfCandidate(situation.scene, element, 'act');
  if (!target) return [];
  const intent = `${verb} "${labelShown(element) || element.fingerprint.tag}"`;
  const id = situation.freeId(
    wordsOf(`${verb.split(' ')[0]} ${labelShown(element)}`)
      .filter((word) => /^\w+$/.test(word))
      .slice(0, 4)
      .join('-'),
  );
  const step = {
    id,
    intent,
    action: element.actions[0] === 'check' ? 'check' : 'click',
    target,
    ...(optional && { optional }),
  };
  return [{ change: 'added', steps: [step as Step], covers: 0, cost, note: `a new step is needed (${intent})` }];
}

/** The element of the step before, if it is still on the page. */
async function lastUsed({ scene, plan }: Situation): Promise<Candidate | undefined> {
  const last = plan.steps.at(-1);
  const target = last && !last.optional && targetOf(last);
  return target ? (await findCandidates(scene, fillAll(target, scene)))[0] : undefined;
}

/** An overlay may not come on every visit, so the step that dismisses it is optional. */
export async function dismissals(situation: Situation, layer: number | undefined): Promise<Option[]> {
  const inLayers = situation.controls.filter(
    (element) =>
      isClickable(element) &&
      element.actions[0] === 'click' &&
      !readsAsEffect(element) &&
      (element.layer ?? element.ancestors.find((id) => id === layer)),
  );
  const order = (element: Candidate): number => {
    const words = [labelShown(element), ...element.fingerprint.classes].join(' ');
    const kind = DISMISSALS.findIndex((dismissal) => dismissal.test(words) || dismissal.test(labelShown(element)));
    const isNew = !wasThereBefore(element.fingerprint, situation.anchor.known);
    return (kind < 0 ? 4 : kind) + (element.layer === layer ? 0 : 0.5) + (isNew ? 0 : 4);
  };
  // With nothing seen to be covered, a fixed layer may be the whole application.
  const best = inLayers
    .filter((element) => layer !== undefined || order(element) < DISMISSALS.length)
    .sort((a, b) => order(a) - order(b))
    .slice(0, 4);
  const own = layer === undefined ? (await lastUsed(situation))?.layer : undefined;
  const options = best.map((element, place) => {
    const cost = COST.dismiss + place + (own !== undefined && element.layer === own ? COST.dismissOwn : 0);
    return clicking(situation, element, 'Dismiss the overlay with', cost, true);
  });
  return (await Promise.all(options)).flat();
}

/** What the steps have just chosen in a dialog or picker counts only once that is confirmed, so that step is not optional. */
export async function confirmations(situation: Situation): Promise<Option[]> {
  const { controls } = situation;
  const used = await lastUsed(situation);
  const isInPopUp = (button: Candidate, entry: Candidate): boolean =>
    closeness(entry, button) >= LIMIT.nearInTree && !wasThereBefore(button.fingerprint, situation.anchor.known);
  if (!used) return [];
  const buttons = controls.filter(
    (element) =>
      (used.layer === undefined ? isInPopUp(element, used) : element.layer === used.layer) &&
      element.id !== used.id &&
      isClickable(element) &&
      !readsAsEffect(element) &&
      CONFIRMS.test(labelShown(element)),
  );
  const options = buttons
    .slice(0, 2)
    .map((element, place) => clicking(situation, element, 'Confirm with', COST.confirm + place));
  return (await Promise.all(options)).flat();
}

/** From 0 to 1: how far down the tree two elements part. */
function closeness(a: Candidate, b: Candidate): number {
  const steps = a.frame === b.frame ? a.ancestors.findIndex((id) => b.ancestors.includes(id)) : -1;
  return steps < 0 ? 0 : 1 / (1 + steps / 2);
}

/** How likely a click on the element is to help. With 0 it is not tried. */
export function pointsOf({ plan, anchor, outOfReach }: Situation, element: Candidate): number {
  const label = labelShown(element);
  const isNew = !wasThereBefore(element.fingerprint, anchor.known);
  const isPending = plan.pendingResults.length > 0;
  const isWritePending = plan.pendingResults.some((pending) => pending.anchor.achieved?.requests.some(isWrite));
  const chooses = /^(option|treeitem|menuitemradio|menuitemcheckbox)$/.test(element.fingerprint.role) && !element.opens;
  const { name, classes, attributes, hint } = element.fingerprint;
  if ((!name || isIcon(element.fingerprint)) && DESTROYS.test([...classes, attributes.icon, hint].join(' '))) return 0;
  if (chooses || UNDOES.test(label) || (readsAsEffect(element) && !isWritePending) || element.checked) return 0;
  // What a column's header opens acts on that column.
  const [{ column }, old] = [element.fingerprint, anchor.element];
  if (column && old?.column && isField(old) && textLikeness(old.column, column) === 0) return 0;
  if (element.actions[0] === 'check') return isNew && element.fingerprint.role === 'checkbox' && !isPending ? 1 : 0;

  const opensIt = outOfReach.some(
    (hidden) =>
      hidden.frame === element.frame && [hidden.id, ...hidden.ancestors].some((id) => element.controls.includes(id)),
  );
  const applies = isPending && APPLIES.test(label);
  if (!isNew && !element.opens && !opensIt && !applies) return 0;
  // Going to another page would throw away what has been entered.
  const leaves = /^[^#]/.test(element.fingerprint.attributes.href ?? '') && !element.opens && !GOES_ON.test(label);
  const isChrome = element.fingerprint.path.some((part) => /^(nav|header|footer)\b/.test(part));
  if (leaves && isChrome && plan.steps.some((step) => 'value' in step)) return 0;
  const wanted = anchor.element ? wordsOf([...labelsShown(anchor.element), ...anchor.element.context].join(' ')) : [];
  const signs: Record<keyof typeof CLICK_POINTS, number | boolean> = {
    opensTarget: opensIt,
    applies,
    nearTarget: Math.max(0, ...outOfReach.map((hidden) => closeness(element, hidden))),
    isNew,
    sharesWords: coverage(wordsOf(label), wanted),
    opensSomething: element.opens && !isPending && !outOfReach.some(({ disabled }) => disabled),
    justAppeared: !!element.fingerprint.fresh,
    goesOn: GOES_ON.test(label),
    button: element.fingerprint.role === 'button',
    link: !!element.fingerprint.attributes.href,
  };
  const names = Object.keys(signs) as (keyof typeof signs)[];
  return names.reduce((sum, name) => sum + CLICK_POINTS[name] * Number(signs[name]), 0);
}

/** Rows and menus may show their controls only under the pointer. */
async function hovering({ scene, plan, outOfReach: [hidden], freeId }: Situation): Promise<Option[]> {
  const target =
    hidden?.holder && plan.moves === 0 && (await targetOfCandidate(scene, { ...hidden, id: hidden.holder }, 'act'));
  if (!hidden || !target) return [];
  const intent = `Point at what holds "${labelShown(hidden)}"`;
  const steps: Step[] = [{ id: freeId('hover'), intent, action: 'hover', target }];
  return [{ change: 'added', steps, covers: 0, cost: COST.hover, note: `a new step is needed (${intent})` }];
}

/** A column may now be sorted the other way round by its first click. */
async function sortingAgain(situation: Situation): Promise<Option[]> {
  const { plan, freeId } = situation;
  const last = plan.steps.at(-1);
  const { role = '', path = [] } = (last?.action === 'click' && (await lastUsed(situation))?.fingerprint) || {};
  const isHeader = role === 'columnheader' || path.slice(0, 3).some((part) => /^th\b|\[columnheader\]/.test(part));
  if (!last || !isHeader || plan.moves > 0) return [];
  const intent = `${last.intent} again, to reverse the order`;
  const steps = [{ ...last, id: freeId(`${last.id}-again`), intent, expect: undefined }];
  return [{ change: 'added', steps, covers: 0, cost: COST.sortAgain, note: `a new step is needed (${intent})` }];
}

function pressingEnter({ plan, freeId }: Situation): Option[] {
  if (plan.pendingResults.length === 0 || !hasTrait(plan.steps.at(-1), 'typesText')) return [];
  const steps: Step[] = [{ id: freeId('press-enter'), intent: 'Press Enter', action: 'press', key: 'Enter' }];
  return [{ change: 'added', steps, covers: 0, cost: COST.pressEnter, note: 'a new step is needed (Press Enter)' }];
}

export async function openings(situation: Situation): Promise<Option[]> {
  const { controls, plan } = situation;
  const tried = new Set(plan.taken.slice(plan.taken.length - plan.moves).map(({ note }) => note));
  const opensChoices = ({ visible, disabled, opens, actions }: Candidate): boolean =>
    situation.opened?.role === 'option' && visible && !disabled && opens && actions.includes('click');
  const ranked = controls
    .filter((element) => isClickable(element) || opensChoices(element))
    .map((element) => ({ element, points: pointsOf(situation, element) }))
    // A second move must follow from the first: it is on what that opened, or brings about a pending result.
    .filter(
      ({ element, points }) => points > 0 && (plan.moves === 0 || element.fresh || plan.pendingResults.length > 0),
    )
    .sort((a, b) => b.points - a.points)
    .slice(0, LIMIT.addedClicks[plan.moves] ?? 0);
  const options = ranked.map(({ element, points }, place) => {
    const verb = element.actions[0] === 'check' ? 'Tick' : element.opens ? 'Open' : 'Click';
    const passing = element.layer !== undefined && isDismissal(labelShown(element)) && plan.pendingResults.length === 0;
    const { most, least, perPoint, perPlace } = COST.addedClick;
    const cost = Math.max(least, most - perPoint * points) + perPlace * place + plan.moves;
    return clicking(situation, element, verb, cost, passing);
  });
  return (await Promise.all([...options, hovering(situation), sortingAgain(situation), pressingEnter(situation)]))
    .flat()
    .filter(({ note }) => !tried.has(note));
}
