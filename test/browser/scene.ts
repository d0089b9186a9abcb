// What the browser tests share: one pool, one site, and skills written in a line or two.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach } from 'vitest';
import type { z } from 'zod';
import type { BrowserEnvironment } from '../../engine/browser/environment.js';
import { BrowserPool } from '../../engine/browser/pool.js';
import type { RunReport } from '../../engine/browser/report.js';
import type { EffectPolicy, PendingEffect } from '../../engine/guards/guards.js';
import { replay } from '../../engine/replay/replay.js';
import type { ReplayOptions } from '../../engine/replay/replay-options.js';
import { Contract } from '../../engine/skill/contract.js';
import { Playbook, type Step } from '../../engine/skill/playbook.js';
import type { Skill } from '../../engine/skill/skill.js';
import { findBrowser } from '../../worker/find-browser.js';
import { serve, type TestSite } from '../sites/serve.js';

export type Draft = Step extends infer Each
  ? Each extends Step
    ? Omit<Each, 'id' | 'intent'> & { id?: string }
    : never
  : never;
type Terms = Partial<z.input<typeof Contract>>;

export interface Scene {
  site: TestSite;
  browserEnv: BrowserEnvironment;
  /** A skill that opens the site's front page, and then takes these steps. */
  skill(steps: Draft[], contract?: Terms, playbook?: Partial<z.input<typeof Playbook>>): Skill;
  run(skill: Skill, options?: Partial<ReplayOptions>): Promise<RunReport>;
  /** The requests that the site received other than GET, as "METHOD /path". */
  writes(): string[];
}

export const executablePath = (): Promise<string> => findBrowser({ env: process.env });
export const button = (name: string) => ({ role: 'button', name });
export const click = (name: string, more: object = {}): Draft => ({ action: 'click', target: button(name), ...more });
export const read = (css: string, name = 'result'): Draft => ({
  action: 'extract',
  fields: { [name]: { target: { css } } },
});

export function numbered(steps: Draft[], prefix = 'step'): Step[] {
  return steps.map((step, index) => ({ id: `${prefix}-${index}`, intent: step.action, ...step }));
}

/** Approves or refuses every effect, and notes what it was asked and in which order. */
export function asking(approves = true): EffectPolicy & { log: string[] } {
  const log: string[] = [];
  return {
    mode: 'ask',
    log,
    approve: async ({ name }: PendingEffect) => log.push(`approve ${name}`) > 0 && approves,
    recordIntent: async ({ name }: PendingEffect) => void log.push(`intent ${name}`),
  };
}

export async function setScene(env: NodeJS.ProcessEnv = {}): Promise<Scene> {
  const site = await serve();
  const root = mkdtempSync(join(tmpdir(), 'belay-browser-'));
  // The short waits are for tests of what is missing. A page that is still at work is waited for in full.
  const browserEnv: BrowserEnvironment = {
    pool: new BrowserPool({ executablePath }),
    env,
    root,
    timeouts: { quietMs: 500, readBackMs: 1 },
  };
  beforeEach(() => {
    site.routes = {};
    site.visits.length = 0;
  });
  afterAll(async () => {
    await Promise.all([browserEnv.pool.close(), site.close()]);
    rmSync(root, { recursive: true, force: true });
  });
  const url = `${site.origin}/`;
  return {
    site,
    browserEnv,
    skill: (steps, contract, playbook) => ({
      name: 'test',
      contract: Contract.parse({ version: 1, goal: 'Test', url, origins: [site.origin], ...contract }),
      playbook: Playbook.parse({ version: 1, steps: numbered([{ action: 'navigate', url }, ...steps]), ...playbook }),
      anchors: { version: 1, steps: {} },
      strategy: '',
    }),
    run: (skill, options) => replay(browserEnv, skill, { inputs: {}, effects: { mode: 'stop' }, ...options }),
    writes: () => site.visits.filter(({ method }) => method !== 'GET').map(({ method, path }) => `${method} ${path}`),
  };
}
