import type { NearMatch } from '../../engine/inspect/nearest.js';

/** There are no `matches` when the failure was not about a target. */
export function nearestLines(matches: NearMatch[] | undefined): string[] {
  if (!matches) return [];
  if (matches.length === 0) return ['Nothing on the page is like it.'];
  const line = ({ element, place, reasons }: NearMatch): string =>
    `  ${element}${place ? ` (at "${place}")` : ''}: ${reasons.join('; ')}`;
  return ['Nearest matches:', ...matches.map(line)];
}
