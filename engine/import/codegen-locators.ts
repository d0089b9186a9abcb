// Playwright's locators and actions, as targets and steps.
import type { Expectation } from '../skill/playbook.js';
import type { Target } from '../skill/target.js';
import type { Move, RawStep } from './demonstration.js';
import { UPLOAD_FOLDER } from './draft.js';
import { tidyText } from './naming.js';
import { EnvironmentValue, Unconvertible } from './script-syntax.js';
import { cssTarget } from './selectors.js';

/** A link of a chain, with its arguments as values. */
export interface Call {
  name: string;
  values: unknown[];
}

type Options = Record<string, unknown>;

export function textArgument(value: unknown): string {
  if (typeof value !== 'string' && typeof value !== 'number') throw new Unconvertible('a value is not plain text');
  return String(value);
}

function only(given: unknown, ...allowed: string[]): Options {
  const options = (given ?? {}) as Options;
  const other = Object.keys(options).find((key) => !allowed.includes(key));
  if (other) throw new Unconvertible(`the option "${other}" has no counterpart`);
  return options;
}

function selectorTarget(selector: string): Target {
  if (/^(xpath=|\/\/|\(\/\/)/.test(selector)) return { xpath: selector.replace(/^xpath=/, '') };
  if (/>>|:(has-text|text|text-is|visible|nth-match)\b|^(?!css=|text=)[\w:-]+=/.test(selector)) {
    throw new Unconvertible("its selector uses Playwright's own syntax");
  }
  if (selector.startsWith('text=')) return { text: tidyText(selector.slice(5).replace(/^(["'])(.*)\1$/, '$2')) };
  return cssTarget(selector.replace(/^css=/, ''));
}

/** Playwright's texts match any part, and Belay's the whole. `loose` gives the nearest target that matches a part. */
function findTarget({ name, values: [first, second] }: Call, loose: boolean): Target {
  const text = tidyText(textArgument(first));
  const options = only(second, 'name', 'exact', 'hasText', 'level');
  const partly = loose && !options.exact;
  const attribute = (key: string): Target => ({ css: `[${key}${partly ? '*' : ''}=${JSON.stringify(text)} i]` });
  switch (name) {
    case 'getByRole': {
      const level = options.level ? { css: `h${textArgument(options.level)}` } : {};
      if (options.name === undefined) return { role: text, ...level };
      return { role: text, [partly ? 'hasText' : 'name']: tidyText(textArgument(options.name)) };
    }
    case 'getByLabel':
      return partly ? attribute('aria-label') : { label: text };
    case 'getByPlaceholder':
      return partly ? attribute('placeholder') : { placeholder: text };
    case 'getByText':
      return partly ? { hasText: text, nth: -1 } : { text };
    case 'getByTestId':
      return { testId: text };
    case 'getByAltText':
      return attribute('alt');
    case 'getByTitle':
      return attribute('title');
    case 'locator':
    case 'frameLocator':
      return {
        ...selectorTarget(textArgument(first)),
        ...(options.hasText ? { hasText: textArgument(options.hasText) } : {}),
      };
    default:
      throw new Unconvertible(`${name}() has no counterpart`);
  }
}

function locatorTarget(calls: Call[], loose: boolean): Target | undefined {
  let target: Target | undefined;
  let frame: Target | undefined;
  const enterFrame = (): void => {
    frame = target && { ...target, ...(frame && { frame }) };
    target = undefined;
  };
  for (const call of calls) {
    const [first] = call.values;
    const nth = { first: 0, last: -1, nth: Number(first) }[call.name];
    if (typeof nth === 'number') {
      const chosen = target ?? frame;
      if (!chosen || !Number.isInteger(nth)) throw new Unconvertible(`${call.name}() picks from nothing`);
      chosen.nth = nth;
    } else if (call.name === 'filter' && target && !target.hasText && target.nth === undefined) {
      const { hasText } = only(first, 'hasText', 'visible');
      if (hasText !== undefined) target.hasText = tidyText(textArgument(hasText));
    } else if (call.name === 'contentFrame') enterFrame();
    else {
      target = { ...findTarget(call, loose), ...(target && { within: target }) };
      if (call.name === 'frameLocator') enterFrame();
    }
  }
  return target && { ...target, ...(frame && { frame }) };
}

/** The ways to find a locator's element: none, if the calls only name a page. */
export function locatorWays(calls: Call[]): Target[] {
  const ways = [false, true].flatMap((loose) => locatorTarget(calls, loose) ?? []);
  return [...new Map(ways.map((way) => [JSON.stringify(way), way])).values()];
}

function single(value: unknown): unknown {
  if (!Array.isArray(value)) return value;
  if (value.length !== 1) throw new Unconvertible('a step takes exactly one value');
  return value[0];
}

function pointerStep(name: string, target: Target, given: unknown): RawStep {
  const { button, position, clickCount } = only(given, 'button', 'position', 'clickCount', 'timeout', 'force', 'delay');
  if (button === 'middle') throw new Unconvertible('it uses the middle button');
  const { x, y } = (position ?? {}) as Options;
  const at = typeof x === 'number' && typeof y === 'number' ? { at: { x, y } } : {};
  if (name === 'hover') return { action: 'hover', target, ...at };
  const twice = name === 'dblclick' || clickCount === 2;
  return { action: twice ? 'double-click' : button === 'right' ? 'right-click' : 'click', target, ...at };
}

export function actionMove({ name, values: [first] }: Call, alternatives: Target[], target: Target): Move {
  const move = (step: RawStep): Move => ({ step, alternatives });
  const typed = (action: 'fill' | 'type'): Move =>
    first instanceof EnvironmentValue
      ? { ...move({ action, target, value: '' }), secret: first.name }
      : move({ action, target, value: textArgument(first) });
  switch (name) {
    case 'click':
    case 'tap':
    case 'dblclick':
    case 'hover':
      return move(pointerStep(name, target, first));
    case 'fill':
      return typed('fill');
    case 'type':
    case 'pressSequentially':
      return typed('type');
    case 'clear':
      return move({ action: 'fill', target, value: '' });
    case 'press':
      return move({ action: 'press', key: textArgument(first) || 'Space', target });
    case 'check':
    case 'uncheck':
    case 'setChecked':
      return move({ action: name === 'uncheck' || first === false ? 'uncheck' : 'check', target });
    case 'selectOption': {
      const choice = single(first);
      const { label, value } =
        typeof choice === 'object' ? only(choice, 'label', 'value') : { value: choice, label: undefined };
      return move({ action: 'select', target, value: textArgument(label ?? value) });
    }
    case 'setInputFiles':
      return move({
        action: 'upload',
        target,
        value: `${UPLOAD_FOLDER}/${textArgument(single(first)).split(/[\\/]/).at(-1)}`,
      });
    case 'scrollIntoViewIfNeeded':
      return move({ action: 'scroll', target });
    case 'waitFor': {
      const gone = /hidden|detached/.test(String(only(first, 'state', 'timeout').state));
      return move({ action: 'wait', expect: gone ? { hidden: target } : { visible: target } });
    }
    default:
      throw new Unconvertible(`${name}() has no counterpart`);
  }
}

export function assertion({ name, values: [first] }: Call, target: Target | undefined, negated: boolean): Expectation {
  if (name === 'toHaveURL' && !negated) return { url: textArgument(first) };
  if (target && (name === 'toBeVisible' || name === 'toBeHidden')) {
    return (name === 'toBeVisible') === negated ? { hidden: target } : { visible: target };
  }
  if (target && !negated && (name === 'toContainText' || name === 'toHaveText')) {
    return { visible: { ...target, hasText: tidyText(textArgument(first)) } };
  }
  throw new Unconvertible(`the assertion ${name}() has no counterpart`);
}
