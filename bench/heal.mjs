// Heals a skill in process, through the stages that the heal workflow takes, with no model.
import { mend } from '../dist/engine/repair/mend.js';
import { triage } from '../dist/engine/triage/triage.js';
import { prove } from '../dist/engine/verify/prove.js';

/** Gives the proved `candidate` and its `rung`, or else the `cause` of the miss and its `detail`. */
export async function heal(browserEnv, skill, { inputs, failure }, baseline) {
  const today = new Date().toISOString().slice(0, 10);
  const found = await triage(browserEnv, skill, { failure: failure && { inputs, failure }, today });
  if (found.cause !== 'drift') return { cause: `triage said ${found.cause}`, detail: found.reason };
  const { fix, tried } = await mend(browserEnv, skill, found, { baseline });
  if (!fix) return { cause: 'no fix found', detail: tried.map(({ summary }) => summary).join(' | ') };
  const candidate = { ...skill, playbook: fix.playbook, anchors: fix.anchors, site: fix.site ?? skill.site };
  const proof = await prove(browserEnv, skill, candidate, { baseline, intermittent: found.intermittent });
  return proof.proved ? { candidate, rung: fix.rung } : { cause: 'the fix was not proved', detail: proof.reason };
}
