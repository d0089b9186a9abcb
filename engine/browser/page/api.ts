import type { Fingerprint } from '../../skill/anchors.js';
import type { Target } from '../../skill/target.js';
import { type Activity, activity, changeCount, isMoving, nextChange, noteInput } from './activity.js';
import { allElements, isVisible, shownTextOf } from './dom.js';
import { coverOf, type ElementFacts, factsOf, hitTest, layerOf, obstacleTo, surfaceOf } from './facts.js';
import {
  chooseOption,
  customOption,
  type FieldKind,
  fieldKindOf,
  optionIndex,
  selectText,
  textDrawnAround,
  valueAfterBlur,
} from './fields.js';
import { fingerprint } from './fingerprint.js';
import { elementOf, idOf } from './ids.js';
import { match } from './match.js';
import { nameList, namePart, nameTarget, type Purpose } from './naming.js';
import { readingApi } from './reading-api.js';
import { controlAround, currentValueOf, isChecked, isTypable, pointMatters } from './semantics.js';
import { isFresh, markSeen, type Surveyed, survey, surveyed, unmarkSeen } from './survey.js';
import { tooltipTexts } from './tooltips.js';
import { tree } from './tree.js';

export interface LookOptions {
  /** The element is about to be acted on, with the pointer or otherwise. */
  toAct?: 'pointer' | 'keys';
  fingerprint?: boolean;
  /** Do not look while something that the last action started is pending. */
  patient?: boolean;
}

export interface Sighting {
  id: number;
  facts: ElementFacts;
  kind: FieldKind;
  checked: boolean;
  /** Nothing on the page is moving, so the element will stay where it is. */
  steady: boolean;
  obstacle?: string;
  /** A field under another's suggestions, which is reached as the Tab key would reach it. */
  coveredField: boolean;
  /** Where to click, when the middle is covered. */
  point?: { x: number; y: number };
  fingerprint?: Fingerprint;
}

/** Debounces in common use are 150 to 500 ms. */
const STEP_HORIZON_MS = 600;

let held: Element | undefined;

function need(id: number): Element {
  const element = elementOf(id);
  if (!element) throw new Error('The element is not attached to the page any more');
  return element;
}

function focused(): Element[] {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element ? [element] : [];
}

/** With no target, looks at the element that has the focus. */
function look(target: Target | undefined, options: LookOptions): { count: number; sighting?: Sighting } | 'busy' {
  held = undefined;
  if (options.patient && activity(STEP_HORIZON_MS, true).pending) return 'busy';
  const found = target ? match(target) : focused();
  const [element] = found;
  if (!element || found.length > 1) return { count: found.length };
  const pointer = options.toAct === 'pointer';
  const hit = pointer ? hitTest(surfaceOf(element)) : {};
  const sighting: Sighting = {
    id: idOf(element),
    facts: factsOf(element),
    kind: fieldKindOf(element),
    checked: isChecked(element),
    steady: !isMoving() && !activity(STEP_HORIZON_MS).pending,
    obstacle: options.toAct && target && obstacleTo(element, hit.cover),
    coveredField: isTypable(element) && !!hit.cover,
    point: hit.point,
    fingerprint: options.fingerprint ? fingerprint(element) : undefined,
  };
  held = pointer ? surfaceOf(element) : element;
  if (options.toAct && !sighting.obstacle) noteInput();
  return { count: 1, sighting };
}

/** Resolves once nothing is pending and nothing has changed for `stillMs`, or after `limitMs`. */
async function rest(horizonMs: number, stillMs: number, limitMs: number): Promise<boolean> {
  const end = performance.now() + limitMs;
  for (;;) {
    const now = activity(horizonMs);
    if (!now.pending && now.stillMs >= stillMs) return true;
    if (performance.now() >= end) return false;
    await nextChange(now.pending ? 50 : stillMs - now.stillMs);
  }
}

/** Fields change, and style sheets show things on focus and hover, without any change to the document. */
function state(): string {
  const visible = allElements().filter(isVisible);
  const fields = visible.filter((element) => element.matches('input, select, textarea'));
  return [
    changeCount(),
    visible.length,
    ...fields.map((field) => (field as HTMLInputElement).checked || currentValueOf(field).length),
  ].join();
}

export const api = {
  look,
  rest,
  nextChange,
  markSeen,
  unmarkSeen,
  survey,
  tree,
  ...readingApi,
  activity: (horizonMs: number): Activity => activity(horizonMs),
  /** The element of the last `look`. */
  held: (): Element | undefined => held,
  element: need,
  count: (target: Target): number => match(target).length,
  text: (): string => (document.body ? shownTextOf(document.body) : ''),
  state,
  tooltipTexts,
  isTyping: (): boolean => focused().some(isTypable),
  describe: (id: number): Surveyed => surveyed(need(id)),
  controlAround: (id: number): number => idOf(controlAround(need(id))),
  pointMatters: (id: number, action: string): boolean => pointMatters(need(id), action),
  identify: (element: Element): number => idOf(element),
  nameTarget: (id: number, purpose: Purpose, values: string[]): Target | undefined =>
    nameTarget(need(id), purpose, values),
  nameList: (id: number): Target | undefined => nameList(need(id)),
  namePart: (item: number, part: number): Target | undefined => namePart(need(item), need(part)),
  find: (target: Target): number[] => match(target).map(idOf),
  value: (id: number): string => currentValueOf(need(id)),
  checked: (id: number): boolean => isChecked(need(id)),
  valueAfterBlur: (id: number): Promise<string> => valueAfterBlur(need(id)),
  textDrawnAround: (id: number): string => textDrawnAround(need(id)),
  selectText: (id: number): boolean => selectText(need(id)),
  chooseOption: (id: number, index: number): void => chooseOption(need(id) as HTMLSelectElement, index),
  optionIndex: (id: number, wanted: string): number | string[] => optionIndex(need(id) as HTMLSelectElement, wanted),
  customOption(id: number, wanted: string): number | undefined {
    const option = customOption(elementOf(id) ?? document.head, wanted, isFresh);
    return option && idOf(option);
  },
  /** The id of the layer that covers an element. */
  cover(id: number): number | undefined {
    const cover = coverOf(surfaceOf(need(id)));
    return cover && idOf(layerOf(cover) ?? cover);
  },
};

export type PageApi = typeof api;
