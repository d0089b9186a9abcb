// Judges a run from what the server saw and from the site's own data. It knows nothing of playbooks.
import { originalSite } from './sites/index.mjs';
import { placesOf, routeOf } from './sites/parts.mjs';

/** The value that the task should read for these inputs, or nothing for a task that only acts. */
export function rightResult(siteName, sample) {
  const { page, part } = placesOf(originalSite(siteName)).find(({ part }) => part.result) ?? {};
  if (!part) return undefined;
  return (
    part.value?.(sample) ?? page.list.rows(sample).find(({ name }) => name === sample[page.list.carries])[part.key]
  );
}

export const writesIn = (visits) => visits.filter(({ method }) => method !== 'GET');

/** Why a run that reported success did the wrong thing, or nothing when it was right. */
export function faultOf(site, sample, visits, result) {
  const stray = visits.find(({ reached }) => reached?.stray);
  if (stray) return `used a look-alike, which led to ${stray.path}`;
  const strayField = visits.flatMap(({ given }) => Object.keys(given)).find((key) => !(key in sample));
  if (strayField) return `filled the look-alike field "${strayField}"`;

  const goal = routeOf(originalSite(site.name)).at(-1);
  const arrival = visits.findLast(({ reached }) => reached?.name === goal.name);
  if (!arrival) return 'never reached the end of the task';
  const writes = writesIn(visits).length;
  if (writes !== (goal.writes ? 1 : 0)) return `wrote to the site ${writes} times`;
  const wrong = Object.keys(sample).find((key) => arrival.given[key] !== sample[key]);
  if (wrong) return `sent ${wrong} as "${arrival.given[wrong] ?? ''}", not "${sample[wrong]}"`;
  const right = rightResult(site.name, sample);
  if (right !== undefined && String(result).trim() !== right) return `read "${result}", not "${right}"`;
  return undefined;
}
