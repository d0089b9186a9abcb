// Options and help that several commands share.
import { type Command, InvalidArgumentError } from 'commander';

/** Collects a repeated `--flag KEY=VALUE`. */
export function keyValues(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = pair.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...earlier, [pair.slice(0, at)]: pair.slice(at + 1) };
}

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('A port is from 0 to 65535.');
  return Number(text);
}

export interface DebugFlags {
  headed?: boolean;
  step?: boolean;
  trace?: string;
  stepTimeout?: string;
}

function duration(text: string): string {
  if (!/^\d+(\.\d+)?(ms|s|m|h)$/.test(text) || Number.parseFloat(text) === 0) {
    throw new InvalidArgumentError('Write a time with its unit, such as 500ms, 10s or 2m.');
  }
  return text;
}

export function withDebugFlags(command: Command): Command {
  return command
    .option('--headed', 'show the browser')
    .option('--step', 'pause before each step, until Enter is pressed')
    .option('--trace <file>', 'write a Playwright trace, with secrets masked')
    .option('--step-timeout <duration>', 'how long a step waits for its target or its result, such as 10s', duration);
}

/** For `addHelpText('after', …)`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
}
