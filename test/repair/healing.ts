// Takes a skill from a working page through triage, the rungs without a model, and the proof.

import { mend } from '../../engine/repair/mend.js';
import { triage } from '../../engine/triage/triage.js';
import { takeBaseline } from '../../engine/verify/baseline.js';
import { capture } from '../../engine/verify/capture.js';
import { prove } from '../../engine/verify/prove.js';
import { holds } from '../../engine/verify/verify.js';
import type { Draft, Scene } from '../browser/scene.js';

export const today = '2026-01-15';
export const fill = (label, input): Draft => ({ action: 'fill', target: { label }, value: `{{inputs.${input}}}` });

/** As an import does: the skill gets its anchors, and a sample that expects what the page gave. */
export async function learn(scene: Scene, steps: Draft[], inputs = {}, terms = {}) {
  const declared = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, { default: value }]));
  const draft = scene.skill(steps, { inputs: declared, ...terms });
  const { playbook, anchors, report } = await capture(scene.browserEnv, draft, { inputs });
  if (!holds(report)) throw new Error(`The skill does not work on the old page: ${report.failure?.message}`);
  const samples = [{ name: 'first', inputs, expect: report.output, checks: [] }];
  const skill = { ...draft, contract: { ...draft.contract, samples }, playbook, anchors };
  const baseline = await takeBaseline(scene.browserEnv, skill);
  scene.site.visits.length = 0;
  return { ...skill, anchors: { ...anchors, effect: baseline.effect }, baseline };
}

export async function heal({ browserEnv }: Scene, skill, failure?) {
  const found = await triage(browserEnv, skill, { today, failure });
  if (found.cause !== 'drift') return { ...found };
  const { fix, tried } = await mend(browserEnv, skill, found, { baseline: skill.baseline });
  if (!fix) return { ...found, tried };
  const fixed = { ...skill, playbook: fix.playbook, anchors: fix.anchors, site: fix.site ?? skill.site };
  const proof = await prove(browserEnv, skill, fixed, { baseline: skill.baseline, intermittent: found.intermittent });
  return { ...found, tried, fix, proof, fixed: proof.proved ? fixed : undefined };
}
