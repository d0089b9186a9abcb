// A click by coordinates arrives a moment after its element was found. If something else has moved there by then, the
// page never hears of the click.
import { forget } from './dom.js';
import { takesClickAt } from './facts.js';

export interface Spot {
  x: number;
  y: number;
}

let aim: { element: Element; spot: Spot; missed?: boolean } | undefined;

export function aimAt(element?: Element, spot?: Spot): void {
  aim = element && spot && { element, spot };
}

/** Whether the click was stopped. Ends the watch. */
export function takeMiss(): boolean {
  const missed = aim?.missed === true;
  aim = undefined;
  return missed;
}

function screen(event: MouseEvent): void {
  if (!aim || !event.isTrusted || Math.hypot(event.clientX - aim.spot.x, event.clientY - aim.spot.y) > 2) return;
  forget();
  // The first event decides, because the element may rightly react to it by moving.
  aim.missed ??= !takesClickAt(aim.element, aim.spot.x, aim.spot.y);
  if (!aim.missed) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watchAim(): void {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'] as const)
    addEventListener(type, screen, true);
}
