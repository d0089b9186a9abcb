// The texts that show only because of where the pointer rests, and are no result of what it did there.
import { allElements, contains, isVisible, styleOf, textOf } from './dom.js';

const NEAR_PX = 48;
const LONGEST_TOOLTIP = 60;

function floats(element: Element): boolean {
  const { position, pointerEvents } = styleOf(element);
  const isMarked = pointerEvents === 'none' || element.matches('[role="tooltip"], [class*="tooltip" i]');
  return isMarked && (position === 'absolute' || position === 'fixed');
}

function areNear(one: Element, other: Element): boolean {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) < NEAR_PX;
}

export function tooltipTexts(): string[] {
  const pointed = [...document.querySelectorAll('body :hover')].at(-1);
  if (!pointed) return [];
  return allElements()
    .filter((element) => floats(element) && isVisible(element) && !contains(element, pointed))
    .filter((element) => areNear(element, pointed) && !element.matches('label'))
    .map(textOf)
    .filter((text) => text !== '' && text.length <= LONGEST_TOOLTIP);
}
