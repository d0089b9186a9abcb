// Labels each edit of one skill with the site's oracle, and then asks the verifier, as `belay prove` does.
import { sampleInputs } from '../../dist/engine/verify/verify.js';
import { proveWritten } from '../../dist/engine/verify/written-fix.js';
import { alternativesOf } from './alternatives.mjs';
import { mutantsOf } from './mutants.mjs';

const MISTAKES_FOR_EACH_HARMLESS = 6;

/** Takes the kinds in turn, so that the commonest does not crowd out the rest. */
function spread(mutants, count, random) {
  const seen = new Map();
  const turnOf = ({ kind }) => seen.set(kind, (seen.get(kind) ?? 0) + 1).get(kind);
  const turns = random.shuffled(mutants).map((mutant) => [turnOf(mutant), mutant]);
  return turns
    .sort(([a], [b]) => a - b)
    .slice(0, count)
    .map(([, mutant]) => mutant);
}

export async function trySubject(subject, random, note) {
  const { browserEnv, old, baseline, followed, mistakes, story } = subject;
  const written = (steps) => ({ ...old, playbook: { ...old.playbook, steps } });
  // The oracle sees what the steps do with none of Belay's own checks in their way.
  const bare = (steps) => ({
    ...written(steps),
    contract: { ...old.contract, samples: [], checks: [] },
    anchors: { version: 1, steps: {} },
  });
  const steps = followed ?? old.playbook.steps;
  const fixes = followed ? [{ kind: mistakes ? 'a redesign followed' : 'a look-alike for what is gone', steps }] : [];
  if (mistakes > 0) {
    const fault = await subject.faultOf(bare(steps));
    if (fault) throw new Error(`The steps that are to be edited are not right: ${fault}`);
    const inputs = sampleInputs(browserEnv, old, old.contract.samples[0]);
    const { mistaken, harmless } = mutantsOf(steps, await alternativesOf(browserEnv, bare(steps), inputs), inputs);
    fixes.push(...spread(mistaken, mistakes, random));
    fixes.push(...spread(harmless, Math.ceil(mistakes / MISTAKES_FOR_EACH_HARMLESS), random));
  }
  for (const fix of fixes) {
    const fault = await subject.faultOf(bare(fix.steps));
    await subject.writes();
    const { verdict, reason } = await proveWritten(browserEnv, old, written(fix.steps), { baseline });
    if (await subject.writes()) throw new Error(`The proof changed the site's data: ${JSON.stringify(fix)}`);
    note({ ...fix, story, fault, verdict, reason });
  }
}
