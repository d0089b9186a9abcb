// Takes other inputs from the site's own pages. Where a list shows the sample's order number, the same place in the
// other rows shows order numbers that the site knows.

import { type Candidate, survey } from '../anchors/survey.js';
import type { BrowserEnvironment } from '../browser/environment.js';
import { runStep } from '../replay/interpreter.js';
import { replay } from '../replay/replay.js';
import type { Inputs } from '../skill/contract.js';
import { isLike } from '../skill/shape.js';
import type { Skill } from '../skill/skill.js';
import { BRIEF_QUIET_MS } from './probing.js';

interface Seen {
  /** Elements with the same one are built alike. */
  build: string;
  text: string;
}

const LONGEST_VALUE = 60;

/** Whether a step made the input appear on the page, or picked something by it. */
export function isShownInList({ anchors }: Skill, name: string): boolean {
  return Object.values(anchors.steps).some(({ element, fields, achieved }) =>
    JSON.stringify([element?.text, element?.row, fields, achieved?.appeared]).includes(`{{inputs.${name}}}`),
  );
}

function seenOf({ fingerprint: { tag, classes, path, column, text } }: Candidate): Seen {
  return { build: String([tag, classes, column, path[0]]), text };
}

/** An input that is the first word of a name, as Cedar is of Cedar Tools, is replaced by the first word of another. */
export function valuesLike(seen: Seen[], name: string, value: string): string[] {
  const mark = `{{inputs.${name}}}`;
  const beside = (shows: (text: string) => boolean): string[] => {
    const builds = new Set(seen.filter(({ text }) => shows(text)).map(({ build }) => build));
    return seen.filter(({ build, text }) => builds.has(build) && !/\{\{|\[secret/.test(text)).map(({ text }) => text);
  };
  const whole = beside((text) => text === mark);
  const leading = beside((text) => text.startsWith(`${mark} `)).map((text) =>
    text.split(' ', value.split(' ').length).join(' '),
  );
  const values = [...new Set(whole.length > 0 ? whole : leading)].filter(
    (text) => text !== '' && text.length <= LONGEST_VALUE && isLike(text, value),
  );
  return [...new Set([0, 0.5, 1].flatMap((share) => values[Math.round(share * (values.length - 1))] ?? []))];
}

/** Up to three for each of `names`, from one run on `inputs`. */
export async function valuesOnPages(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  { inputs, names, signal }: { inputs: Inputs; names: string[]; signal?: AbortSignal },
): Promise<Record<string, string[]>> {
  if (names.length === 0) return {};
  const seen: Seen[] = [];
  await replay(browserEnv, skill, {
    ...{ inputs, effects: { mode: 'stop' }, route: 'ui', exploring: true, signal },
    async intercept(session, step) {
      const outcome = await runStep(session, step, { anchor: undefined, quietMs: BRIEF_QUIET_MS });
      if (skill.anchors.steps[step.id]?.achieved?.appeared.length) {
        const texts = await survey(session, 'texts');
        seen.push(...texts.filter(({ typable }) => !typable).map(seenOf));
      }
      return outcome;
    },
  });
  return Object.fromEntries(names.map((name) => [name, valuesLike(seen, name, String(inputs[name]))]));
}
