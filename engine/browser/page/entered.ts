// What each field held once Belay had entered its value, so that a late script that resets it is noticed.
import { idOf } from './ids.js';
import { currentValueOf } from './semantics.js';

const entered = new Map<Element, string>();

export function noteEntered(field: Element): void {
  entered.set(field, currentValueOf(field));
}

/** The ids of the fields that have been changed or replaced since. */
export function changedFields(): number[] {
  return [...entered]
    .filter(([field, value]) => !field.isConnected || currentValueOf(field) !== value)
    .map(([field]) => idOf(field));
}
