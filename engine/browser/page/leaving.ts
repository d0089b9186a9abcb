// Whether the last action has begun to load another document.
import { input, now, startTimer } from './causes.js';

interface Navigating extends Event {
  destination: { sameDocument: boolean; url: string };
}

const navigation: (EventTarget & { currentEntry: unknown }) | undefined = Reflect.get(window, 'navigation');
let last: { event: Navigating; at: number } | undefined;

export function watchLeaving(): void {
  navigation?.addEventListener('navigate', (event) => {
    last = { event: event as Navigating, at: now() };
  });
}

/** A document with no origin, such as a sandboxed one, is not told of its navigations. */
export function knowsOfLeaving(): boolean {
  return !!navigation?.currentEntry;
}

export async function isLeaving(): Promise<boolean> {
  // A form is sent in a task of its own.
  await new Promise((resolve) => startTimer(resolve));
  if (!last || last.at < input.at || last.event.defaultPrevented) return false;
  const { sameDocument, url } = last.event.destination;
  return !sameDocument && /^https?:/.test(url);
}
