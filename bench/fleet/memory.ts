// A worker's memory over hundreds of browser runs.
import { descendantsOf } from '../../test/harness/processes.js';
import { openShop, priceSkill } from '../../test/harness/shop.js';
import { type Bench, inParallel, named, residentMb, rig, timed } from './rig.js';

/** A collected heap rises and falls by about this much with no leak. */
const FLAT = 1.15;

const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;

export async function memory(bench: Bench): Promise<void> {
  const shop = await openShop();
  bench.later(shop.close);
  const { belay, worker } = await rig(bench, [priceSkill(shop)], {});
  const count = Math.max(bench.scaled(300), 6);
  const own: number[] = [];
  const browser: number[] = [];
  let passed = 0;

  const [seconds] = await timed(() =>
    inParallel(named('item', count), 2, async (item) => {
      const { outcome, route } = await belay.run('price', { inputs: { item } });
      if (outcome === 'passed' && route === 'ui') passed++;
      own.push(residentMb(worker));
      browser.push(descendantsOf(worker.process.pid).reduce((sum, child) => sum + child.residentMb, 0));
    }),
  );
  bench.check(passed === count, `${passed} of ${count} browser runs passed, in ${seconds.toFixed(0)} s`);

  // The first third is the warm-up, in which code is compiled and the heap finds its size.
  const third = Math.floor(count / 3);
  for (const [name, readings] of Object.entries({ 'the worker': own, "its browser's processes": browser })) {
    const [first, middle, last] = [0, third, count - third].map((from) =>
      median(readings.slice(from, from + third)),
    ) as [number, number, number];
    const text = `${name}, by thirds of the runs: ${[first, middle, last].map(Math.round).join(', ')} MB`;
    bench.check(last <= middle * FLAT, `${text} (the last may be ${FLAT} times the middle)`);
  }
}
