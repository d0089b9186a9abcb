// Takes the evidence that repair needs for steps that a person wrote, while they still work.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { Anchors } from '../skill/anchors.js';
import type { Skill } from '../skill/skill.js';
import { capture } from './capture.js';
import { loginAsSkill } from './login-steps.js';
import { holds, sampleInputs, samplesOf, whyNot } from './verify.js';

/** Of a skill's steps, or of its site's login steps. A run that fails gives its reason: it is no evidence of working. */
export async function takeAnchors(
  browserEnv: BrowserEnvironment,
  given: Skill,
  { inLogin = false, signal }: { inLogin?: boolean; signal?: AbortSignal } = {},
): Promise<Anchors | string> {
  const inputs = sampleInputs(browserEnv, given, samplesOf(given)[0] ?? { inputs: {} });
  const skill = inLogin ? loginAsSkill(given) : given;
  const { anchors, report } = await capture(browserEnv, skill, { inputs, inLogin, repairing: skill.playbook, signal });
  if (!holds(report)) return whyNot(report);
  return { ...anchors, effect: undefined, probes: undefined };
}
