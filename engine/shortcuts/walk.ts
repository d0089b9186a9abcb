// One run of the UI steps, watched closely: where the page was after each step, and what it asked the site for.

import type { BrowserEnvironment } from '../browser/environment.js';
import type { Exchange } from '../browser/report.js';
import { runSteps } from '../replay/interpreter.js';
import { openSession } from '../replay/open-session.js';
import type { Inputs, Output } from '../skill/contract.js';
import { placeholdersIn } from '../skill/placeholders.js';
import type { Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';

export interface Walk {
  inputs: Inputs;
  /** Made-up inputs often find nothing to read. Such a walk still shows what was requested. */
  finished: boolean;
  output: Output;
  /** One for each step that succeeded. */
  urls: string[];
  /** Pages and data, without images, scripts and the like. */
  requests: Exchange[];
}

export function inputsUsedBy(steps: Step[]): string[] {
  const placeholders = steps.flatMap(({ intent: _intent, expect: _expect, ...step }) =>
    placeholdersIn(JSON.stringify(step)),
  );
  return [...new Set(placeholders.filter(({ scope }) => scope === 'inputs').map(({ name }) => name))];
}

export async function walk(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  inputs: Inputs,
  signal?: AbortSignal,
): Promise<Walk> {
  const session = await openSession(browserEnv, skill, {
    inputs,
    effects: { mode: 'stop' },
    exploring: true,
    keepBodies: true,
    signal,
  });
  try {
    const start = session.traffic.length;
    const output: Output = {};
    const urls: string[] = [];
    await runSteps(session, skill.playbook.steps, {
      options: { watch: true },
      after(_, outcome) {
        if (outcome.failure || outcome.withheld) return;
        Object.assign(output, outcome.output);
        urls.push(session.mask(session.page.url()));
      },
    });
    await session.network.bodiesRead();
    const requests = session.traffic
      .slice(start)
      .filter(({ type, blocked }) => /^(document|xhr|fetch)$/.test(type) && !blocked);
    return { inputs, finished: urls.length === skill.playbook.steps.length, output, urls, requests };
  } finally {
    await session.close();
  }
}
