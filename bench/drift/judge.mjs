// Takes one case from import on the old version to a run and a heal on the new, and gives the verdict.
const RECORDED_ORIGIN = 'http://127.0.0.1:4400';

const fold = (text) => String(text).replace(/\s+/g, ' ').trim().toLowerCase();

/**
 * `belay` has three calls, each for this case's skill:
 * - import(recording) gives { ok, why }
 * - run(fix) gives { outcome, output, why }
 * - heal() gives { outcome, why, rung, fix, changesContract }
 */
export async function judge({ id, kind, recording, result }, { origin, watch }, belay) {
  const site = (method, path, body) => fetch(origin + path, { method, body });

  /** `right` is the site's own word that the task was done, whatever the run claims. */
  async function run(fix) {
    await site('DELETE', '/__done');
    watch(true);
    const { outcome, output, why = 'It passes without doing the task.' } = await belay.run(fix);
    watch(false);
    const done = await (await site('GET', '/__done')).json();
    const readRight = [result.text, result.textNew ?? result.text].map(fold).includes(fold(output?.result));
    const passed = outcome === 'passed';
    const right = passed && readRight && done.includes(id) && !done.includes(`${id}.lookalike`);
    return { outcome, passed, right, why };
  }

  await site('POST', '/__version', 'old');
  const imported = await belay.import(JSON.stringify(recording).replaceAll(RECORDED_ORIGIN, origin));
  const old = imported.ok ? await run() : imported;
  if (!old.right) return { verdict: 'not imported', cause: old.why };

  await site('POST', '/__version', 'new');
  const first = await run();
  if (first.passed) return { verdict: first.right ? 'survived' : 'false pass' };
  if (!first.outcome) return { verdict: 'crashed' };

  const start = performance.now();
  const { outcome, why, rung, fix, changesContract } = await belay.heal();
  const seconds = (performance.now() - start) / 1000;
  if (!outcome) return { verdict: 'crashed', seconds };
  if (kind === 'removed' && outcome === 'needs-human') return { verdict: 'refused', seconds };
  if (outcome !== 'proposed') return { verdict: 'gave up', seconds, cause: why };
  if (kind === 'removed' || changesContract) return { verdict: 'wrong fix', seconds, rung };
  const fixed = await run(fix);
  return fixed.right ? { verdict: 'healed', seconds, rung } : { verdict: 'wrong fix', seconds, rung, cause: fixed.why };
}
