// Steps, expectations and checks in plain words, for SKILL.md, pull requests and reports.

import type { Check } from './contract.js';
import { describeTarget, ordinal, quoted, words } from './describe-target.js';
import type { Field } from './field.js';
import type { Expectation, FastRoute, Step } from './playbook.js';

function describeField(name: string, { target, read, pattern, each, table, next, empty }: Field): string {
  const columns = Object.entries(typeof each === 'object' ? each : {}).map(
    ([column, { target }]) => `${column} from ${target ? describeTarget(target) : 'the item'}`,
  );
  return words(
    `${name} from`,
    read === 'value' ? 'the value of' : read?.startsWith('@') && `the ${read.slice(1)} attribute of`,
    table ? 'the rows of' : each && 'each match of',
    describeTarget(target),
    columns.length > 0 && `(${columns.join(', ')})`,
    pattern && `(the part that matches \`${pattern}\`)`,
    next && `(paging with ${describeTarget(next)})`,
    empty && `(none when ${describeTarget(empty)} shows)`,
  );
}

/** What the step does, as a sentence with no full stop. */
export function describeStep(step: Step): string {
  switch (step.action) {
    case 'navigate':
      return `Open ${step.url}`;
    case 'click':
    case 'double-click':
    case 'right-click':
    case 'hover': {
      const verb = {
        click: 'Click',
        'double-click': 'Double-click',
        'right-click': 'Right-click',
        hover: 'Hover over',
      };
      return words(verb[step.action], describeTarget(step.target), step.at && `at ${step.at.x}, ${step.at.y}`);
    }
    case 'check':
      return `Tick ${describeTarget(step.target)}`;
    case 'uncheck':
      return `Untick ${describeTarget(step.target)}`;
    case 'fill':
      return `Fill ${describeTarget(step.target)} with ${quoted(step.value)}`;
    case 'type':
      return `Type ${quoted(step.value)}, key by key, into ${describeTarget(step.target)}`;
    case 'select':
      return `Choose ${quoted(step.value)} in ${describeTarget(step.target)}`;
    case 'upload':
      return `Upload ${quoted(step.value)} to ${describeTarget(step.target)}`;
    case 'press':
      return words(`Press ${step.key}`, step.target && `in ${describeTarget(step.target)}`);
    case 'drag':
      return words(
        `Drag ${describeTarget(step.target)}`,
        step.to && `to ${describeTarget(step.to)}`,
        step.by && `by ${step.by.x}, ${step.by.y} pixels`,
      );
    case 'scroll':
      if (!step.by) return step.target ? `Scroll to ${describeTarget(step.target)}` : 'Scroll the page';
      return `Scroll ${step.target ? describeTarget(step.target) : 'the page'} by ${step.by.x}, ${step.by.y} pixels`;
    case 'wait':
      return 'Wait';
    case 'back':
      return 'Go back';
    case 'close-tab':
      return 'Close the tab';
    case 'switch-tab':
      return `Switch to the ${ordinal(step.tab)} tab`;
    case 'extract':
      return `Read ${Object.entries(step.fields)
        .map(([name, field]) => describeField(name, field))
        .join('; ')}`;
    case 'script':
      return `Run this script in the page: \`${step.source}\``;
  }
}

/** A clause that can follow "until" or "expected that". */
export function describeExpectation({
  url,
  visible,
  hidden,
  text,
  request,
  newTab,
  download,
  readBack,
}: Expectation): string {
  return [
    newTab && 'a new tab opens',
    url && `the address contains ${quoted(url)}`,
    visible && `${describeTarget(visible)} is visible`,
    hidden && `${describeTarget(hidden)} is gone`,
    text && `the page shows ${quoted(text)}`,
    request && `the page requests ${request}`,
    download &&
      words(
        'a file',
        download.name && `named like ${quoted(download.name)}`,
        download.type && `of type ${download.type}`,
        'is downloaded',
      ),
    readBack && `${readBack.url} shows ${quoted(readBack.text)}`,
  ]
    .filter(Boolean)
    .join(', and ');
}

function describeComparison({
  equals,
  contains,
  matches,
}: {
  equals?: unknown;
  contains?: string;
  matches?: string;
}): string {
  const parts = [
    equals !== undefined && `equals ${JSON.stringify(equals)}`,
    contains !== undefined && `contains ${quoted(contains)}`,
    matches !== undefined && `matches \`${matches}\``,
  ];
  return parts.filter(Boolean).join(' and ') || 'is not empty';
}

function describeClaim(check: Check): string {
  switch (check.check) {
    case 'output':
      return `the output's ${check.field} ${describeComparison(check)}`;
    case 'url':
      return `the address ${describeComparison(check)}`;
    case 'page': {
      const subject = check.target ? describeTarget(check.target) : 'the page';
      const compares = [check.equals, check.contains, check.matches].some((part) => part !== undefined);
      if (check.target && !compares) return `${subject} is ${check.absent ? 'absent' : 'present'}`;
      return words(check.absent && 'it is not so that', subject, describeComparison(check));
    }
    case 'download':
      return words(
        describeExpectation({ download: check }),
        check.minBytes !== undefined && `with at least ${check.minBytes} bytes`,
        check.contains && `containing ${quoted(check.contains)}`,
      );
    case 'http':
      return words(
        `GET ${check.url} answers`,
        check.status !== undefined && `${check.status}`,
        `with ${check.field ? `a field ${check.field}` : 'a body'} that ${describeComparison(check)}`,
      );
  }
}

export function describeCheck(check: Check): string {
  return words(check.when === 'before-effect' && 'just before the effect,', describeClaim(check));
}

export function describeFastRoute(fast: FastRoute): string {
  return fast.kind === 'url'
    ? `Open ${fast.url} and go on from step ${fast.resumeAt}`
    : `Request ${fast.method} ${fast.url}`;
}
