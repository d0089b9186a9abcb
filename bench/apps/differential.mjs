// Compares Belay with Playwright on the pages that the tasks end on. For each element, the locator that Playwright
// generates is imported, and the target that Belay would store must find that same element.
import { findAll } from '../../dist/engine/browser/locate.js';
import { idsOfLocator } from '../../dist/engine/browser/page-calls.js';
import { settle } from '../../dist/engine/browser/settle.js';
import { convertRecording } from '../../dist/engine/import/convert.js';
import { openSession } from '../../dist/engine/replay/open-session.js';
import { findElement, lastingTarget } from '../../dist/engine/verify/recorded-element.js';
import { freePort, scriptOf, withRelease } from './corpus.mjs';
import { runScript } from './plain.mjs';

const AT_ONCE = 4;

async function compareElement(session, element, seen) {
  const locator = await element.normalize().catch(async (error) => {
    if ((await element.count()) > 0) throw error;
  });
  if (!locator) return undefined;
  const source = String(locator);
  const [id, other] = await idsOfLocator(session.page.mainFrame(), locator);
  // Playwright gives a button's locator for the parts of the button too.
  if (other !== undefined || id === undefined || seen.has(id)) return undefined;
  seen.add(id);

  const script = `await page.goto('https://site.test/');\nawait page.${source}.hover();`;
  const ways = Object.values(convertRecording('one.js', script, { name: 'one' }).alternatives).at(-1);
  const found = ways && (await findElement(session, ways, { recorded: true, wait: false }));
  const target = found && (await lastingTarget(session, found, 'act', ways));
  const { ids } = target ? await findAll(session.page, target, false) : {};
  return { source, target, same: String(ids) === String(id) };
}

async function comparePage(session, most) {
  // Marked first, because a live page redraws, and a place in a list of elements would then name another one.
  const count = await session.page
    .locator('body *')
    .filter({ visible: true })
    .evaluateAll((elements, most) => {
      // Evenly spread, so that the head of a long page does not stand for all of it.
      const stride = Math.max(1, elements.length / most);
      const chosen = elements.filter((_, index) => Math.floor(index / stride) !== Math.floor((index - 1) / stride));
      for (const [index, element] of chosen.entries()) element.setAttribute(`data-compared-${index}`, '');
      return chosen.length;
    }, most);
  const queue = Array(count).keys();
  const [seen, rows] = [new Set(), []];
  const work = async () => {
    for (const index of queue)
      rows.push(await compareElement(session, session.page.locator(`[data-compared-${index}]`), seen));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return rows.filter(Boolean);
}

/** One row for each element of the app's reading tasks' last pages, at most `most` a page. */
export function compareApp(browserEnv, app, most = Number.POSITIVE_INFINITY) {
  return freePort().then((port) =>
    withRelease(app, 'old', port, async ({ origin }) => {
      const rows = [];
      for (const task of app.tasks.filter(({ writes }) => !writes)) {
        const { skill } = convertRecording('task.js', scriptOf(app, task, origin), { name: 'task' });
        const session = await openSession(browserEnv, skill, { inputs: {}, effects: { mode: 'stop' } });
        try {
          await runScript(app, task, { page: session.page, origin, values: task.values ?? {} });
          await session.page.locator(Object.values(task.outputs)[0]).first().waitFor();
          await settle(session);
          rows.push(...(await comparePage(session, most)).map((row) => ({ task: task.id, ...row })));
        } finally {
          await session.close();
        }
      }
      return rows;
    }),
  );
}
