// A suite's own program: it puts the site in a task's start state, and says afterwards what really happened there.
import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../errors.js';
import type { Inputs, Output } from '../skill/contract.js';
import { escapeRegExp, mapStrings } from '../skill/placeholders.js';

export interface SiteState {
  reached: boolean;
  reason?: string;
  violations?: string[];
}

/** What a seed decides. A recording keeps it. */
export interface Setting {
  /** For each origin that the skills name, where it is served for this run. */
  origins?: Record<string, string>;
  inputs?: Inputs;
  expect?: Output;
}

export interface Scene extends Setting {
  judge?(output: Output): SiteState | Promise<SiteState>;
  close?(): unknown;
}

export type World = (request: { task: string; state?: string; seed: number }) => Scene | Promise<Scene>;

export async function loadWorld(path: string): Promise<World> {
  const module = await import(pathToFileURL(path).href).catch((error) => {
    throw new UsageError(`The suite's world, ${path}, does not load: ${messageOf(error)}`);
  });
  if (typeof module.start !== 'function') throw new UsageError(`${path} must export a function named start.`);
  return module.start;
}

/** The same skill or task, at the scene's addresses. */
export function relocated<T>(value: T, { origins = {} }: Setting): T {
  const names = Object.keys(origins);
  if (names.length === 0) return value;
  const pattern = new RegExp(`(?:${names.map(escapeRegExp).join('|')})(?![\\w.:-])`, 'g');
  return mapStrings(value, (text) => text.replace(pattern, (name) => origins[name] ?? name));
}
