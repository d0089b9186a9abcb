// Signals between workflows. A workflow cannot signal-with-start another, so activities do it.
import type { Client } from '@temporalio/client';
import { SIGNALS, type Trouble } from '../workflows/messages.js';
import type { Names } from '../workflows/names.js';

export interface Dispatch {
  trouble(trouble: Trouble): Promise<void>;
  passed(skill: string): Promise<void>;
  release(skill: string, afterMs: number): Promise<void>;
  wakeHeal(skill: string): Promise<void>;
  watchIncident(site: string, key: string): Promise<void>;
  wakeSync(): Promise<void>;
}

export function dispatchTo(client: Client, names: Names): Dispatch {
  async function send(type: string, workflowId: string, start: object, signal: string, ...signalArgs: unknown[]) {
    const taskQueue = names.queues.control;
    await client.workflow.signalWithStart(type, { workflowId, taskQueue, args: [start], signal, signalArgs });
  }
  const toHeal = (skill: string, signal: string, ...args: unknown[]): Promise<void> =>
    send('heal', names.heal(skill), { skill }, signal, ...args);

  return {
    trouble: (trouble) => toHeal(trouble.skill, SIGNALS.trouble, trouble),
    passed: (skill) => toHeal(skill, SIGNALS.passed),
    release: (skill, afterMs) => toHeal(skill, SIGNALS.released, afterMs),
    wakeHeal: (skill) => toHeal(skill, SIGNALS.wake),
    watchIncident: (site, key) => send('site', names.site(site), {}, SIGNALS.trouble, key),
    wakeSync: () => send('sync', names.sync, {}, SIGNALS.wake),
  };
}
