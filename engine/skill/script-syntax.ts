// Reads JavaScript and TypeScript as syntax. Nothing in a script is ever evaluated.
import { createRequire } from 'node:module';
import type { Node, Statement } from '@babel/types';
import { messageOf } from '../errors.js';
import { fileError } from './text.js';

/** Why one statement has no counterpart in a playbook. */
export class Unconvertible extends Error {}

/** A value that the script takes from its environment, such as process.env.PASSWORD. */
export class EnvironmentValue {
  constructor(readonly name: string) {}
}

export interface Link {
  name: string;
  /** Undefined for a property that is not called. */
  args?: Node[];
}

export type { Node };

/** A link of a chain, with its arguments as values. */
export interface Call {
  name: string;
  values: unknown[];
}

/** A locator that is the argument of another, as in filter({ has: page.getByText('Paid') }). */
export class InnerLocator {
  constructor(readonly calls: Call[]) {}
}

/** Loaded at first use: most commands read no script. */
function babel(): typeof import('@babel/parser') {
  return createRequire(import.meta.url)('@babel/parser');
}

export function parseExpression(text: string): Node {
  return babel().parseExpression(text);
}

export function parseScript(file: string, text: string): Statement[] {
  try {
    return babel().parse(text, { sourceType: 'unambiguous', plugins: ['typescript'], allowAwaitOutsideFunction: true })
      .program.body;
  } catch (error) {
    if (error instanceof RangeError) throw fileError(file, 'The script is nested too deeply to read.');
    const line = (error as { loc?: { line: number } }).loc?.line;
    throw fileError(
      file,
      `This is not valid JavaScript or TypeScript: ${messageOf(error).replace(/\.? \(\d+:\d+\)$/, '')}.`,
      line,
    );
  }
}

/** The expression itself, without await and TypeScript's assertions. */
export function bare(node: Node): Node {
  if (node.type === 'AwaitExpression') return bare(node.argument);
  return node.type === 'TSNonNullExpression' || node.type === 'TSAsExpression' ? bare(node.expression) : node;
}

/** `page.getByRole('link').first().click()` as its links, from `page` on. Empty if it is not such a chain. */
export function chainOf(expression: Node): Link[] {
  const links: Link[] = [];
  let args: Node[] | undefined;
  for (let node = bare(expression); ; ) {
    if (node.type === 'Identifier') return [{ name: node.name, args }, ...links];
    if (node.type === 'CallExpression' && !args) {
      args = node.arguments;
      node = bare(node.callee);
    } else if (node.type === 'MemberExpression' && !node.computed && node.property.type === 'Identifier') {
      links.unshift({ name: node.property.name, args });
      args = undefined;
      node = bare(node.object);
    } else return [];
  }
}

export function bodyOf(node: Node | undefined): Statement[] | undefined {
  const isFunction =
    node?.type === 'ArrowFunctionExpression' ||
    node?.type === 'FunctionExpression' ||
    node?.type === 'FunctionDeclaration';
  if (!isFunction) return undefined;
  const { body } = node;
  return body.type === 'BlockStatement'
    ? body.body
    : [{ type: 'ExpressionStatement', expression: body, loc: body.loc }];
}

/** The value of a literal, or of a constant that holds one. `locatorOf` reads an expression that may be a locator. */
export function literalOf(
  expression: Node | undefined,
  constants: ReadonlyMap<string, unknown>,
  locatorOf?: (node: Node) => Call[] | undefined,
): unknown {
  if (!expression) return undefined;
  const node = bare(expression);
  const isNamed = node.type === 'CallExpression' || (node.type === 'Identifier' && !constants.has(node.name));
  const calls = isNamed && locatorOf?.(node);
  if (calls) return new InnerLocator(calls);
  switch (node.type) {
    case 'StringLiteral':
    case 'NumericLiteral':
    case 'BooleanLiteral':
      return node.value;
    case 'RegExpLiteral':
      try {
        return new RegExp(node.pattern, node.flags);
      } catch {
        throw new Unconvertible('its regular expression is not valid');
      }
    case 'TemplateLiteral':
      return node.quasis
        .map(({ value }, index) => {
          const part = literalOf(node.expressions[index], constants) ?? '';
          if (typeof part === 'object') throw new Unconvertible('a value is computed');
          return `${value.cooked}${part}`;
        })
        .join('');
    case 'ArrayExpression':
      return node.elements.map((element) => literalOf(element ?? undefined, constants));
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((property) => {
          if (property.type !== 'ObjectProperty' || property.computed) return [];
          const { key, value } = property;
          return [
            [key.type === 'Identifier' ? key.name : literalOf(key, constants), literalOf(value, constants, locatorOf)],
          ];
        }),
      );
    case 'UnaryExpression':
      if (node.operator === '-' && node.argument.type === 'NumericLiteral') return -node.argument.value;
      break;
    case 'Identifier':
      if (constants.has(node.name)) return constants.get(node.name);
      break;
    case 'MemberExpression': {
      const [first, second, third] = chainOf(node);
      if (first?.name === 'process' && second?.name === 'env' && third) return new EnvironmentValue(third.name);
    }
  }
  throw new Unconvertible('a value is computed');
}
