// Subjects from whole applications, on their old release. Each application's own data is the oracle.
import { adopt, withSecrets } from '../../dist/engine/import/adopt.js';
import { convertRecording } from '../../dist/engine/import/convert.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { takeBaseline } from '../../dist/engine/verify/baseline.js';
import { loadApps, scriptOf, wasDone, withRelease } from '../apps/corpus.mjs';
import { APPROVED } from '../redesigns/trial.mjs';
import { desk } from './desk.mjs';

const MISTAKES = 5;
/** Below the ports that the system hands out, one of which a browser could take while an application starts. */
let port = 20_000 + (process.pid % 500) * 20;

function inputsFor({ contract }, task, values) {
  const nameOf = (recorded) =>
    Object.keys(task.values ?? {}).find((name) => String(task.values[name]) === String(recorded));
  return Object.fromEntries(
    Object.entries(contract.inputs).map(([name, input]) => [name, values?.[nameOf(input.default)] ?? input.default]),
  );
}

async function subjectOf(outer, app, task, site) {
  const script = task.text?.(site.origin) ?? scriptOf(app, task, site.origin);
  const draft = await convertRecording(`${task.id}.js`, script, {
    name: task.id,
    goal: task.goal,
    outputs: task.outputs,
  });
  const browserEnv = withSecrets(outer, draft);
  let { skill: old, baseline } = await adopt(browserEnv, draft);
  if (task.finish) {
    old = task.finish(old);
    baseline = await takeBaseline(browserEnv, old);
  }
  const reset = () => app.tasks.find((one) => one.reset)?.reset(site);
  const seeded = await app.fingerprint(site);
  return {
    ...{ browserEnv, old, baseline, mistakes: task.mistakes ?? MISTAKES },
    async faultOf(skill) {
      for (const values of [...[task.other ?? []].flat(), task.values]) {
        const effects = task.writes ? APPROVED : { mode: 'stop' };
        const { outcome, output } = await replay(browserEnv, skill, { inputs: inputsFor(old, task, values), effects });
        const wrote = seeded !== (await app.fingerprint(site));
        const isRight = outcome === 'passed' && wrote === !!task.writes && (await wasDone(task, site, values, output));
        if (wrote) await reset();
        if (!isRight) return `${outcome} for ${JSON.stringify(values ?? {})}, with ${JSON.stringify(output)}`;
      }
      return undefined;
    },
    writes: async () => (seeded === (await app.fingerprint(site)) ? undefined : 1),
  };
}

/** The seed picks a third of each real application's tasks. Each has its own server, since a wrong fix may change data. */
export async function applicationSubjects(browserEnv, random) {
  const visit = (app, task) => async (site, use) => use(await subjectOf(browserEnv, app, task, site));
  const real = (await loadApps([])).flatMap((app) =>
    random
      .shuffled(app.tasks)
      .slice(0, Math.ceil(app.tasks.length / 3))
      .map((task) => ({
        name: `${app.name}, ${task.id}`,
        isReal: true,
        visit: async (use) => withRelease(app, 'old', port++, (site) => visit(app, task)(site, use)),
      })),
  );
  const own = desk.tasks.map((task) => ({
    name: `desk, ${task.id}`,
    visit: (use) => desk.serve((site) => visit(desk, task)(site, use)),
  }));
  return [...own, ...real];
}
