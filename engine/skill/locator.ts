// A Playwright locator as source text, such as getByRole('link', { name: 'Orders' }).first(). It is parsed, never run.
import { messageOf, UsageError } from '../errors.js';
import {
  type Call,
  chainOf,
  InnerLocator,
  literalOf,
  type Node,
  parseExpression,
  Unconvertible,
} from './script-syntax.js';

export const LOCATOR_CALL =
  /^(getBy(Role|Text|Label|Placeholder|AltText|Title|TestId)|locator|filter|and|or|first|last|nth|visible|describe)$/;

function callsOf(node: Node): Call[] {
  const links = chainOf(node).filter(({ name, args }, index) => index > 0 || args || name !== 'page');
  if (links.length === 0) throw new Unconvertible('it is not a chain of calls');
  return links.map(({ name, args }) => {
    if (!args || !LOCATOR_CALL.test(name)) throw new Unconvertible(`${name} is not a call that finds elements`);
    return { name, values: args.map((argument) => literalOf(argument, new Map(), callsOf)) };
  });
}

export function parseLocator(source: string): Call[] {
  try {
    return callsOf(parseExpression(source));
  } catch (error) {
    throw new UsageError(`${source} is not a Playwright locator: ${messageOf(error).replace(/\.? \(\d+:\d+\)$/, '')}.`);
  }
}

function quoted(text: string): string {
  return `'${JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (part) => ({ '\\"': '"', "'": "\\'" })[part] ?? part)}'`;
}

/** Prints a text, or gives nothing to have it quoted as it is. `role` says what the text is for in its call. */
export type TextPrinter = (text: string, role: 'selector' | 'part' | 'whole') => string | undefined;

/** `root` is the expression that each chain, inner ones too, starts from. */
export function printLocator(calls: Call[], printText: TextPrinter = () => undefined, root = ''): string {
  const printCall = ({ name, values }: Call): string => {
    const isExact = name === 'getByTestId' || (values[1] as { exact?: unknown } | undefined)?.exact === true;
    const print = (value: unknown, index?: number): string => {
      if (value instanceof InnerLocator) return printLocator(value.calls, printText, root);
      if (typeof value === 'string') {
        if (index === 0 && name === 'getByRole') return quoted(value);
        return (
          printText(value, index === 0 && name === 'locator' ? 'selector' : isExact ? 'whole' : 'part') ?? quoted(value)
        );
      }
      if (value instanceof RegExp || typeof value !== 'object' || value === null) return String(value);
      const entries = Object.entries(value).map(
        ([key, item]) => `${/^\w+$/.test(key) ? key : quoted(key)}: ${print(item)}`,
      );
      return `{ ${entries.join(', ')} }`;
    };
    return `${name}(${values.map(print).join(', ')})`;
  };
  return [...(root ? [root] : []), ...calls.map(printCall)].join('.');
}

export function mapLocatorTexts(source: string, change: (text: string, isSelector: boolean) => string): string {
  return printLocator(parseLocator(source), (text, role) => quoted(change(text, role === 'selector')));
}

/** The texts and patterns that a locator finds its element by, the last call's first. */
export function locatorTexts(source: string): string[] {
  return parseLocator(source)
    .toReversed()
    .flatMap(({ name, values: [first, second] }) => {
      const { name: called, hasText } = ((name === 'filter' ? first : second) ?? {}) as Record<string, unknown>;
      return [called, hasText, name.startsWith('getBy') && name !== 'getByRole' && first];
    })
    .flatMap((text) =>
      text instanceof RegExp ? text.source.replace(/\\\w/g, ' ') : typeof text === 'string' ? text : [],
    );
}
