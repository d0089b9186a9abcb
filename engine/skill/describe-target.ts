// A target in plain words, such as: the "Pay" button in the dialog.

import type { Target } from './target.js';

export const quoted = (text: string): string => `"${text}"`;
export const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

export function ordinal(nth: number): string {
  if (nth < 0) return nth === -1 ? 'last' : `${ordinal(-nth - 1)} last`;
  const place = nth + 1;
  const suffix = Math.floor(place / 10) % 10 === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][place % 10] ?? 'th');
  return ['first', 'second', 'third'][nth] ?? `${place}${suffix}`;
}

export function describeTarget(target: Target, noun = 'element'): string {
  const { role, name, label, placeholder, text, testId, beside, column, hasText, css, xpath, nth, within, frame } =
    target;
  return words(
    'the',
    nth !== undefined && ordinal(nth),
    name && quoted(name),
    role ?? (label || placeholder ? 'field' : noun),
    label && `labelled ${quoted(label)}`,
    placeholder && `with the placeholder ${quoted(placeholder)}`,
    text && `that reads ${quoted(text)}`,
    testId && `with the test id ${quoted(testId)}`,
    beside && `beside ${quoted(beside)}`,
    column && `in the ${quoted(column)} column`,
    hasText && `containing ${quoted(hasText)}`,
    css && `matching \`${css}\``,
    xpath && `at \`${xpath}\``,
    target.locator && `found by \`${target.locator}\``,
    target.has && `that holds ${describeTarget(target.has)}`,
    within && `in ${describeTarget(within)}`,
    frame && `inside ${describeTarget(frame, 'frame')}`,
  );
}
