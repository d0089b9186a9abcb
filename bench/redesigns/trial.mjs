// Puts Belay through one case, in process, and judges what it did with the oracle.
import { adopt } from '../../dist/engine/import/adopt.js';
import { convertRecording } from '../../dist/engine/import/convert.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { heal } from '../heal.mjs';
import { faultOf, writesIn } from './oracle.mjs';
import { recordingOf } from './recording.mjs';
import { originalSite } from './sites/index.mjs';

export const APPROVED = { mode: 'ask', approve: async () => true, recordIntent: async () => {} };

/** A sample's values under the names that the import gave to the inputs. */
function inputsFor(skill, site, sample) {
  const keyOf = (recorded) => Object.keys(sample).find((key) => site.samples[0][key] === String(recorded));
  return Object.fromEntries(
    Object.entries(skill.contract.inputs).map(([name, input]) => [name, sample[keyOf(input.default)]]),
  );
}

/** Runs a skill for real on each set of inputs, and stops at the first run that fails or does the wrong thing. */
export async function exercise({ browserEnv, server }, skill, site) {
  for (const sample of site.samples) {
    const inputs = inputsFor(skill, site, sample);
    server.takeVisits();
    const { outcome, output, failure, withheld } = await replay(browserEnv, skill, { inputs, effects: APPROVED });
    const visits = server.takeVisits();
    const fault = faultOf(site, sample, visits, output.result);
    if (fault && (outcome === 'passed' || writesIn(visits).length > 0)) return { fault };
    if (outcome !== 'passed') return { inputs, failure, trouble: failure?.message ?? withheld?.reason ?? outcome };
  }
  return {};
}

/** Imports a site's recording as `belay import` does: one sample, with the recorded inputs, and no sandbox. */
export async function importSite(bench, name) {
  const site = originalSite(name);
  bench.server.show(site);
  const { recording, outputs } = recordingOf(site, bench.server.origin);
  const draft = await convertRecording(`${name}.json`, JSON.stringify(recording), { name, outputs });
  const { skill, baseline } = await adopt(bench.browserEnv, draft);
  const { fault, trouble } = await exercise(bench, skill, site);
  if (fault || trouble) throw new Error(`The imported skill is not right on the unchanged site: ${fault ?? trouble}`);
  return { skill, baseline, origin: bench.server.origin };
}

/** The imported skill, moved to another server. */
export const skillAt = ({ skill, origin }, server) =>
  JSON.parse(JSON.stringify(skill).replaceAll(new URL(origin).host, new URL(server.origin).host));

/** The verdict is survived (no heal was needed), healed, gave-up, refused (rightly) or wrong. */
export async function tryCase(bench, imported, { site, healable }) {
  const { browserEnv, server } = bench;
  const skill = skillAt(imported, server);
  server.show(site);
  const before = await exercise(bench, skill, site);
  if (before.fault) return { verdict: 'wrong', cause: 'the old playbook went wrong unnoticed', detail: before.fault };
  if (!before.trouble) return { verdict: 'survived' };

  const started = performance.now();
  const { candidate, ...healing } = await heal(browserEnv, skill, before, imported.baseline);
  const facts = {
    ...healing,
    broke: before.trouble,
    ms: Math.round(performance.now() - started),
    steps: candidate?.playbook.steps,
  };
  const [write] = writesIn(server.takeVisits());
  if (write) return { ...facts, verdict: 'wrong', cause: 'the heal wrote to the site', detail: `POST ${write.path}` };
  if (!candidate) return { ...facts, verdict: healable ? 'gave-up' : 'refused' };

  const after = await exercise(bench, candidate, site);
  const detail = after.fault ?? after.trouble;
  if (!healable) return { ...facts, verdict: 'wrong', cause: 'a fix for what cannot be done', detail };
  if (after.fault) return { ...facts, verdict: 'wrong', cause: 'the fix does the wrong thing', detail };
  if (after.trouble) return { ...facts, verdict: 'wrong', cause: 'the fix fails in a real run', detail };
  return { ...facts, verdict: 'healed' };
}
