// Playwright's locators and actions, as targets and steps.

import { parseLocator, printLocator } from '../skill/locator.js';
import type { Call } from '../skill/script-syntax.js';
import { EnvironmentValue, Unconvertible } from '../skill/script-syntax.js';
import type { Target } from '../skill/target.js';
import type { Move, RawStep } from './demonstration.js';
import { UPLOAD_FOLDER } from './draft.js';
import { tidyText } from './naming.js';
import { cssTarget } from './selectors.js';

type Options = Record<string, unknown>;

/** A regular expression counts as a text only if it spells one out. */
export function textArgument(value: unknown): string {
  if (value instanceof RegExp) {
    const text = value.source.replace(/^\^|\$$/g, '');
    if (text === '' || /[\\^$.*+?()[\]{}|]/.test(text.replace(/\\\W/g, '')))
      throw new Unconvertible('it matches by a regular expression');
    return text.replace(/\\(\W)/g, '$1');
  }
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

function findTarget({ name, values: [first, second] }: Call): Target {
  const text = tidyText(textArgument(first));
  const options = only(second, 'name', 'exact', 'hasText', 'level');
  const attribute = (key: string): Target => ({ css: `[${key}=${JSON.stringify(text)} i]` });
  switch (name) {
    case 'getByRole': {
      const level = options.level ? { css: `h${textArgument(options.level)}` } : {};
      return options.name === undefined
        ? { role: text, ...level }
        : { role: text, name: tidyText(textArgument(options.name)) };
    }
    case 'getByLabel':
      return { label: text };
    case 'getByPlaceholder':
      return { placeholder: text };
    case 'getByText':
      return { text };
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

/** The nearest target in Belay's own words, which match whole texts where Playwright's match any part. */
function wordedTarget(calls: Call[]): Target | undefined {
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
      target = { ...findTarget(call), ...(target && { within: target }) };
      if (call.name === 'frameLocator') enterFrame();
    }
  }
  return target && { ...target, ...(frame && { frame }) };
}

/** The locator as it was written, with each frame on its way as a level of its own. */
function recordedTarget(calls: Call[]): Target {
  let [own, frame]: [Call[], Target | undefined] = [[], undefined];
  const level = (): Target => {
    const locator = printLocator(own);
    try {
      parseLocator(locator);
    } catch {
      throw new Unconvertible('its locator has no counterpart');
    }
    return { locator, ...(frame && { frame }) };
  };
  let entering = false;
  for (const call of calls) {
    // After frameLocator(), first() and nth() still pick among the frames.
    if (entering && !/^(first|last|nth)$/.test(call.name)) [own, frame, entering] = [[], level(), false];
    if (call.name !== 'contentFrame') own.push(call.name === 'frameLocator' ? { ...call, name: 'locator' } : call);
    entering ||= call.name === 'frameLocator' || call.name === 'contentFrame';
  }
  return level();
}

/** The element in Belay's words, where they can say it, and then as it was recorded. None, if the calls name a page. */
export function locatorWays(calls: Call[]): Target[] {
  if (calls.length === 0) return [];
  const recorded = recordedTarget(calls);
  try {
    return [wordedTarget(calls) ?? recorded, recorded];
  } catch (error) {
    if (error instanceof Unconvertible) return [recorded];
    throw error;
  }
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

export function assertionMove({ name, values: [first] }: Call, ways: Target[], negated: boolean): Move {
  const waiting = (key: 'visible' | 'hidden', alternatives: Target[]): Move => ({
    step: { action: 'wait', expect: { [key]: alternatives[0] } },
    alternatives,
  });
  if (name === 'toHaveURL' && !negated) return { step: { action: 'wait', expect: { url: textArgument(first) } } };
  if (ways.length > 0 && (name === 'toBeVisible' || name === 'toBeHidden')) {
    return waiting((name === 'toBeVisible') === negated ? 'hidden' : 'visible', ways);
  }
  if (ways.length > 0 && !negated && (name === 'toContainText' || name === 'toHaveText')) {
    const saying = (way: Target): Target =>
      way.locator === undefined
        ? { ...way, hasText: tidyText(textArgument(first)) }
        : { ...way, locator: `${way.locator}.${printLocator([{ name: 'filter', values: [{ hasText: first }] }])}` };
    if (typeof first === 'string') return waiting('visible', ways.map(saying));
    if (first instanceof RegExp) return waiting('visible', ways.slice(-1).map(saying));
  }
  throw new Unconvertible(`the assertion ${name}() has no counterpart`);
}
