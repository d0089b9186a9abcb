// Writes a step's expectation from what the step was seen to do.

import type { Anchor } from '../skill/anchors.js';
import { type Expectation, hasTrait, type Step, targetOf } from '../skill/playbook.js';
import type { Target } from '../skill/target.js';
import { isWrite, matters, parseSignature } from './requests.js';

function sameTarget(a: Target, b: Target | undefined): boolean {
  return JSON.stringify(Object.entries(a).sort()) === JSON.stringify(Object.entries(b ?? {}).sort());
}

/**
 * Parts an expectation into what only restates the playbook (the address, the request, another step's target), which
 * is taken again after a repair, and what a person asked for, which binds.
 */
export function splitExpectation(step: Step, steps: Step[]): { derived: Expectation; binding: Expectation } {
  const restates = ([key, value]: [string, unknown]): boolean => {
    if (hasTrait(step, 'waits') || step.actor) return false;
    if (key === 'visible' || key === 'hidden')
      return steps.some((other) => sameTarget(value as Target, targetOf(other)));
    return key === 'url' || key === 'request';
  };
  const entries = Object.entries(step.expect ?? {});
  return {
    derived: Object.fromEntries(entries.filter(restates)),
    binding: Object.fromEntries(entries.filter((entry) => !restates(entry))),
  };
}

export function withExpectation<S extends Step>(step: S, expect: Expectation): S {
  const { expect: _old, ...rest } = step;
  return (Object.keys(expect).length > 0 ? { ...rest, expect } : rest) as S;
}

/** One sign is enough, and the one that says most about the task is taken. */
export function expectationFrom(step: Step, { achieved }: Anchor, next?: { step: Step; anchor?: Anchor }): Expectation {
  if (!achieved || step.optional || hasTrait(step, 'opensAddress', 'reads')) return {};
  const telling = achieved.requests.filter(matters);
  // A field's suggestions come or not by the value typed, so only a command is held to its request.
  const request = hasTrait(step, 'typesText') ? undefined : (telling.find(isWrite) ?? telling.at(-1));
  if (request) {
    const { method, path } = parseSignature(request);
    return { request: `${method} ${path}` };
  }
  const url = achieved.url?.split('*')[0];
  if (url && url !== '/') return { url };
  const revealed = next?.anchor?.fresh && !next.step.optional && targetOf(next.step);
  return revealed ? { visible: revealed } : {};
}
