// The texts that show only because of where the pointer rests, and are no result of what it did there.
import { childrenOf, contains, isVisible, styleOf, textOf } from './dom.js';

const NEAR_PX = 48;
const LONGEST_TOOLTIP = 60;
const MARKED = '[role="tooltip"], [class*="tooltip" i]';

function floats(element: Element): boolean {
  const { position, pointerEvents } = styleOf(element);
  const isMarked = pointerEvents === 'none' || element.matches(MARKED);
  return isMarked && (position === 'absolute' || position === 'fixed');
}

function areNear(one: Element, other: Element): boolean {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) < NEAR_PX;
}

export function tooltipTexts(): string[] {
  const hovered = [...document.querySelectorAll('body :hover')];
  const pointed = hovered.at(-1);
  if (!pointed) return [];
  // A tooltip with no mark lies in what is pointed at, beside it or one of its ancestors, or at the end of the body.
  const unmarked = [...pointed.querySelectorAll('*'), ...[document.body, ...hovered].flatMap(childrenOf)];
  return [...new Set([...document.querySelectorAll(MARKED), ...unmarked])]
    .filter((element) => floats(element) && isVisible(element) && !contains(element, pointed))
    .filter((element) => areNear(element, pointed) && !element.matches('label'))
    .map(textOf)
    .filter((text) => text !== '' && text.length <= LONGEST_TOOLTIP);
}
