// Runs a fix on the baseline's cases. The site's data moves, so another answer refutes a fix only if the page still shows
// the old one.

import type { BrowserEnvironment } from '../browser/environment.js';
import { pageText } from '../browser/observe.js';
import { readEvidence } from '../replay/failure-cause.js';
import { runStep } from '../replay/interpreter.js';
import { replay } from '../replay/replay.js';
import { sameValue, shows, textOf } from '../skill/compare.js';
import type { Output } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import { fieldsReadBy, hasTrait } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import type { KnownCase } from './baseline.js';
import type { Comparison } from './comparison.js';
import { briefly } from './moved-answer.js';

/** What came of one case. With no `output`, the fix failed on it. */
export interface Tried {
  known: KnownCase;
  output?: Output;
  /** The text of the page that each field was read from. */
  pages: Record<string, string>;
  /** The site refused the inputs or was down, or a guard stopped the run, so the failure says nothing of the fix. */
  isExcused?: boolean;
}

export interface Judging {
  /** What the fix gives for the first sample. */
  sampled: Output;
  /** Fields that the fix reads in another way. */
  reread: string[];
  /** Fields whose value a sample expects, so that their data is not always on the move. */
  steady: string[];
}

const MOST_CASES = 4;
/** A word, or a figure such as 3, is somewhere on most pages. */
const TELLING = /(?=.*\d).{3}/;

const count = (n: number): string => `${n} other ${n === 1 ? 'case' : 'cases'}`;
const differing = (known: Output, output: Output): string[] =>
  Object.keys(known).filter((field) => !sameValue(output[field], known[field]));

/** The longest answer and the shortest, and then the others. No answer is tried twice. */
export function mostTelling(cases: KnownCase[], sampled: Output): KnownCase[] {
  const size = ({ output }: KnownCase): number => textOf(output).length;
  const distinct = new Map(cases.toReversed().map((one) => [textOf(one.output), one]));
  const [longest, ...rest] = [...distinct.values()]
    .filter(({ output }) => differing(output, sampled).length > 0)
    .sort((a, b) => size(b) - size(a));
  return longest ? [longest, ...rest.splice(-1), ...rest].slice(0, MOST_CASES) : [];
}

/** A part of the old answer that the page still shows, and that the fix left out. */
function leftOnPage(was: unknown, is: unknown, page: string): unknown {
  if (!Array.isArray(was)) {
    const text = textOf(was);
    return TELLING.test(text) && shows(page.replace(textOf(is), ' '), text) ? was : undefined;
  }
  const read = new Set(Array.isArray(is) ? is.map(textOf) : []);
  const rowText = (row: unknown): string =>
    typeof row === 'object' ? Object.values(row ?? {}).join(' ') : String(row);
  const missing = was.find((row) => !read.has(textOf(row)));
  return missing !== undefined && rowText(missing).length >= 3 && shows(page, rowText(missing)) ? missing : undefined;
}

export function judgeCases(tried: Tried[], { sampled, reread, steady }: Judging): Comparison {
  let [agreed, doubt] = [0, undefined as string | undefined];
  for (const { known, output, pages, isExcused } of tried) {
    const given = `For ${briefly(known.inputs)}`;
    const isReal = known.from !== 'made-up';
    if (!output) {
      if (isReal && !isExcused) doubt ??= `${given} the skill worked, and the fix fails.`;
      continue;
    }
    const fields = differing(known.output, output);
    for (const field of fields) {
      const [was, is] = [known.output[field], output[field]];
      const left = reread.includes(field) ? leftOnPage(was, is, pages[field] ?? '') : undefined;
      if (left !== undefined)
        return {
          refuted: `${given} the skill read ${briefly(left)} in ${field}. The page still shows it, and the fix does not read it.`,
        };
      if (steady.includes(field) && (isReal || sameValue(is, sampled[field])))
        doubt ??= `${given} ${field} was ${briefly(was)}, and the fix reads ${briefly(is)}.`;
    }
    const isTelling = differing(known.output, sampled).some((field) => !fields.includes(field));
    if (isTelling && !fields.some((field) => steady.includes(field))) agreed += 1;
  }
  if (doubt && agreed === 0) return { lacking: `${doubt} No other case shows that it is the site's data that moved.` };
  const rest = tried.length - agreed;
  return {
    compared: agreed > 0 ? [`It gives the working skill's answer on ${count(agreed)}, each unlike the sample's.`] : [],
    notCompared:
      rest > 0 ? [`On ${count(rest)} it fails or gives another answer. The site's data may have moved.`] : [],
  };
}

async function tryCase(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  known: KnownCase,
  signal?: AbortSignal,
): Promise<Tried> {
  const pages: Tried['pages'] = {};
  const report = await replay(browserEnv, skill, {
    ...{ inputs: known.inputs, effects: { mode: 'stop' }, route: 'ui', exploring: true, signal },
    async intercept(session, step) {
      const outcome = await runStep(session, step);
      const text = outcome.output && hasTrait(step, 'reads') ? session.mask(await pageText(session.page)) : '';
      for (const field of Object.keys(outcome.output ?? {})) pages[field] = text;
      return outcome;
    },
  });
  const { failure, withheld, output } = report;
  if (!withheld && (!failure || (failure.kind === 'check' && !failure.stepId))) return { known, output, pages };
  return { known, pages, isExcused: !!withheld || readEvidence(report).cause !== 'drift' };
}

export function rereadFields(old: Skill, candidate: Skill): string[] {
  const before = new Map(fieldsReadBy(old.playbook.steps));
  return fieldsReadBy(candidate.playbook.steps).flatMap(([name, field]) =>
    sameData(before.get(name), field) ? [] : name,
  );
}

export async function compareCases(
  browserEnv: BrowserEnvironment,
  old: Skill,
  candidate: Skill,
  { cases, sampled, signal }: { cases: KnownCase[]; sampled: Output; signal?: AbortSignal },
): Promise<Comparison> {
  if (Object.keys(sampled).length === 0 || Object.keys(old.contract.inputs).length === 0) return {};
  const chosen = mostTelling(cases, sampled);
  if (chosen.length === 0) return { notCompared: ["No answer to other inputs than the samples' is on record."] };
  const guarded = { ...candidate, contract: { ...candidate.contract, sandbox: false } };
  const tried: Tried[] = [];
  for (const known of chosen) tried.push(await tryCase(browserEnv, guarded, known, signal));
  const steady = old.contract.samples.flatMap(({ expect }) =>
    Object.keys(expect).map((path) => path.replace(/\..*/, '')),
  );
  return judgeCases(tried, { sampled, reread: rereadFields(old, candidate), steady });
}
