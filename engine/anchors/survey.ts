// Every element of every frame that a step might mean, with placeholders where it shows this run's inputs.

import type { Frame, Page } from 'playwright';
import { findAll } from '../browser/locate.js';
import { inFrame, nameElement } from '../browser/observe.js';
import type { Purpose } from '../browser/page/naming.js';
import type { Surveyed } from '../browser/page/survey.js';
import { liveFrames, tryAsk } from '../browser/page-calls.js';
import type { Tab } from '../browser/settle.js';
import type { Inputs } from '../skill/contract.js';
import { mapStrings, withPlaceholders } from '../skill/placeholders.js';
import type { Target } from '../skill/target.js';

/** What surveying needs of a session. */
export interface Scene extends Tab {
  readonly inputs: Inputs;
  /** The input that was typed last, outside any list. */
  readonly lastTyped?: string;
  mask(text: string): string;
}

export interface Candidate extends Surveyed {
  frame: Frame;
  /** The id of the part that a target named, where the whole control was asked for. */
  part?: number;
}

function candidateOf(scene: Scene, frame: Frame, element: Surveyed): Candidate {
  const masked = mapStrings(element.fingerprint, (text) => scene.mask(text));
  return { ...element, frame, fingerprint: withPlaceholders(masked, scene.inputs, scene.lastTyped) };
}

/** With `near`, the rows of a long list that are far from that element are left out. */
export async function survey(scene: Scene, kind: 'controls' | 'texts', near?: Candidate): Promise<Candidate[]> {
  const frames = liveFrames(scene.page.mainFrame());
  const found = await Promise.all(
    frames.map((frame) => tryAsk(frame, 'survey', kind, frame === near?.frame ? near.id : undefined)),
  );
  return frames.flatMap((frame, index) => (found[index] ?? []).map((element) => candidateOf(scene, frame, element)));
}

/** The elements that a filled target names. With `control`, a part of a control stands for the control. */
export async function findCandidates(scene: Scene, target: Target, control = false): Promise<Candidate[]> {
  const { frame, ids = [] } = await findAll(scene.page, target);
  const found: Candidate[] = [];
  for (const id of frame ? ids.slice(0, 2) : []) {
    const whole = control ? await tryAsk(frame as Frame, 'controlAround', id) : id;
    const element = whole && (await candidateById(scene, frame as Frame, whole));
    if (element) found.push(whole === id ? element : { ...element, part: id });
  }
  return found;
}

export async function candidateById(scene: Scene, frame: Frame, id: number): Promise<Candidate | undefined> {
  const element = await tryAsk(frame, 'describe', id);
  return element && candidateOf(scene, frame, element);
}

/** One is, holds or is held by the other. */
export function areNested(a: Candidate, b: Candidate): boolean {
  return a.frame === b.frame && (a.id === b.id || a.ancestors.includes(b.id) || b.ancestors.includes(a.id));
}

/** A target that holds a secret is no target: it would be written to the playbook. */
function lasting(scene: Scene, target: Target | undefined): Target | undefined {
  const text = JSON.stringify(target ?? '');
  return target && scene.mask(text) === text ? withPlaceholders(target, scene.inputs, scene.lastTyped) : undefined;
}

/** `rowName` is what the element's row was known by, and is used again if the row still says it. */
export async function targetOfCandidate(
  scene: Scene,
  { frame, id }: Candidate,
  purpose: Purpose,
  rowName?: string,
): Promise<Target | undefined> {
  const picked = rowName ?? (scene.lastTyped && String(scene.inputs[scene.lastTyped]));
  return lasting(scene, await nameElement(frame, id, purpose, scene.inputs, picked));
}

export async function targetOfList(scene: Scene, { frame, id }: Candidate): Promise<Target | undefined> {
  return lasting(scene, await inFrame(frame, await tryAsk(frame, 'nameList', id), scene.inputs));
}

export function targetOfPart(item: Candidate, part: Candidate): Promise<Target | undefined> {
  return tryAsk(item.frame, 'namePart', item.id, part.id);
}

/** The id of the layer that covers an element, if one does. */
export function coverOf({ frame, id }: Candidate): Promise<number | undefined> {
  return tryAsk(frame, 'cover', id);
}

export async function offersOption({ frame, id, fingerprint }: Candidate, value: string): Promise<boolean> {
  return fingerprint.tag === 'select' && typeof (await tryAsk(frame, 'optionIndex', id, value)) === 'number';
}

/** From now on, elements that come into sight are `fresh`. */
export async function markSeen(page: Page, how: 'markSeen' | 'unmarkSeen' = 'markSeen'): Promise<void> {
  await Promise.all(liveFrames(page.mainFrame()).map((frame) => tryAsk(frame, how)));
}
