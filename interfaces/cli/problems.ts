import { describeProblem, type Problem } from '../../engine/errors.js';
import { paint } from './output.js';

export function problemLine(problem: Problem): string {
  return `${paint(problem.severity === 'error' ? 'red' : 'yellow', `${problem.severity}:`)} ${describeProblem(problem)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Text from someone else's repository, with nothing in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]+/gu, ' ');
}
