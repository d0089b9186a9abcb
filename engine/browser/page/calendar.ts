// Finds the months that an open calendar shows: each is a run of cells that count from 1 to at least 28.
import { allElements, ancestorsOf, contains, hasOwnText, isVisible, textOf } from './dom.js';
import { idOf } from './ids.js';
import { currentValueOf, isDisabled, nameOf, signsOf } from './semantics.js';
import { isFresh } from './survey.js';

export interface ShownMonth {
  /** For each day from the 1st, the id of its cell, or 0 if it cannot be chosen. */
  cells: number[];
  /** What may name the month: the labels of the 15th, and then the texts around the grid, the nearest first. */
  titles: string[];
  /** The controls around the grid, each with its words and classes. */
  turners: [id: number, words: string][];
}

const SHORTEST_MONTH = 28;
const LEVELS_AROUND = 5;

function runsOfDays(): Element[][] {
  const runs: Element[][] = [];
  for (const element of allElements()) {
    if (!hasOwnText(element) || !/^\d\d?$/.test(textOf(element)) || !isVisible(element) || !isFresh(element)) continue;
    const [day, run] = [Number(textOf(element)), runs.at(-1)];
    if (day === 1) runs.push([element]);
    else if (run?.length === day - 1) run.push(element);
  }
  return runs.filter((run) => run.length >= SHORTEST_MONTH);
}

const withHolders = (cell: Element): Element[] => [cell, ...ancestorsOf(cell).slice(0, 2)];
const isOff = (cell: Element): boolean =>
  withHolders(cell).some((part) => isDisabled(part) || [...part.classList].some((name) => /disabled/i.test(name)));

/** A list of months shows all its names, so only the chosen one counts. */
function titleIn(holder: Element): string {
  const parts = allElements().filter((part) => contains(holder, part) && isVisible(part) && !part.closest('option'));
  const words = (part: Element): string =>
    part.matches('select, input') ? currentValueOf(part) : hasOwnText(part) ? textOf(part) : '';
  return parts.map(words).join(' ');
}

export function shownMonths(): ShownMonth[] {
  return runsOfDays().map((run) => {
    const [first, last] = [run[0], run.at(-1)] as [Element, Element];
    const around = ancestorsOf(first)
      .filter((holder) => contains(holder, last) && holder !== document.body && holder.localName !== 'html')
      .slice(0, LEVELS_AROUND);
    const labels = withHolders(run[14] as Element).flatMap((part) =>
      ['data-date', 'data-day', 'aria-label', 'title'].flatMap((name) => part.getAttribute(name) ?? []),
    );
    const turners = allElements()
      .filter((part) => around.some((holder) => contains(holder, part)) && isFresh(part))
      .filter((part) => isVisible(part) && signsOf(part).length > 0 && !isDisabled(part) && textOf(part).length < 20)
      .map((part): [number, string] => [idOf(part), [nameOf(part), textOf(part), ...part.classList].join(' ')]);
    return {
      cells: run.map((cell) => (isOff(cell) ? 0 : idOf(cell))),
      titles: [...labels, ...around.map(titleIn)],
      turners: turners.filter(([, words]) => !/(^| )\d\d?( |$)/.test(words)),
    };
  });
}
