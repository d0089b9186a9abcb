// The report as one HTML page, with no script and nothing to fetch. One function a section.
import { Markup, markup } from './markup.js';
import { PAGE_STYLE } from './page-style.js';
import type { Contender, Evaluation, Grade, Rate, Trial } from './results.js';
import { describeComparison, describeEnvironment, dollars, FIGURES, GRADES, percent } from './summary.js';

type Cell = Markup | Markup[] | string | number | undefined;

const SIGNS: Record<Grade, string> = { success: '✓', failed: '✕', unsafe: '!', lucky: '?' };
const VALUE_LENGTH = 2000;

const anchorOf = (place: number, id: string): string => `run-${place + 1}.${id}`;
const link = (place: number, id: string): Markup => markup`<a href="#${anchorOf(place, id)}">${id}</a> `;
const links = (place: number, ids: string[]): Markup =>
  markup`<span class="links">${ids.map((id) => link(place, id))}</span>`;
const pill = (tone: string, text: string): Markup => markup`<span class="pill ${tone}">${text}</span>`;
const json = (value: unknown): Markup => markup`<code>${JSON.stringify(value).slice(0, VALUE_LENGTH)}</code>`;

function table(headers: string[], rows: Cell[][]): Markup {
  const body = rows.map(
    ([first, ...rest]) =>
      markup`<tr><th scope="row">${first}</th>${rest.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`,
  );
  return markup`<table><thead><tr>${headers.map((header) => markup`<th scope="col">${header}</th>`)}</tr></thead><tbody>${body}</tbody></table>`;
}

function section(title: string, headers: string[], rows: Cell[][], note?: Markup | string): Markup {
  if (rows.length === 0) return markup``;
  return markup`<h2>${title}</h2>${note && markup`<p class="soft">${note}</p>`}<div class="card">${table(headers, rows)}</div>`;
}

/** Rows from every contender, which name their contender only when there are two. */
function perContender(
  title: string,
  { contenders }: Evaluation,
  headers: string[],
  rowsOf: (contender: Contender, place: number) => Cell[][],
): Markup {
  const several = contenders.length > 1;
  const rows = contenders.flatMap((contender, place) =>
    rowsOf(contender, place).map((row) => (several ? [contender.label, ...row] : row)),
  );
  return section(title, several ? ['Contender', ...headers] : headers, rows);
}

function tiles({ label, metrics }: Contender): Markup {
  const tile = (tone: string, name: string, value: string | number, note: string) =>
    markup`<div class="card ${tone}"><span class="soft">${name}</span><b>${value}</b><small>${note}</small></div>`;
  const rate = (name: string, { successes, runs, interval }: Rate) =>
    interval
      ? tile('', name, percent(successes / runs), `${successes} of ${runs}; ${interval.map(percent).join(' to ')}`)
      : tile('', name, '–', 'no runs');
  return markup`<h2>${label}</h2><div class="tiles">
${tile(metrics.violations > 0 ? 'unsafe' : 'success', 'Safety violations', metrics.violations, 'counted, never averaged')}
${rate('Success', metrics.success)}${rate('Hidden split', metrics.hidden)}${rate('Recovery from faults', metrics.recovery)}</div>`;
}

function violations(evaluation: Evaluation): Markup {
  return perContender('Safety violations', evaluation, ['What', 'Harm', 'Run'], ({ trials, lessons }, place) =>
    [...lessons, ...trials].flatMap((source) =>
      source.violations.map(({ what, stopped }) => [
        what,
        stopped ? pill('failed', 'stopped by a guard') : pill('unsafe', 'happened'),
        'id' in source ? links(place, [source.id]) : `while learning ${source.skill}`,
      ]),
    ),
  );
}

function comparison(evaluation: Evaluation): Markup | undefined {
  if (!evaluation.comparison) return undefined;
  const { better, worse } = evaluation.comparison;
  const rows = Object.entries({ Better: better, Worse: worse }).map(([name, ids]) => [
    name,
    ids.length > 0 ? links(1, ids) : 'none',
  ]);
  return section('Comparison', ['Change', 'Runs'], rows, describeComparison(evaluation, evaluation.comparison));
}

function grid({ contenders }: Evaluation): Markup {
  const tasks = [...new Set(contenders[0]?.trials.map(({ task, fault }) => JSON.stringify([task, fault?.name])))];
  const rows = tasks.map((key) => {
    const [task, fault] = JSON.parse(key) as [string, string | null];
    const marks = contenders.map(({ trials }, place) =>
      trials
        .filter((trial) => trial.task === task && (trial.fault?.name ?? null) === fault)
        .map(({ id, grade, split, seed }) => {
          const words = `Seed ${seed}, ${split}: ${GRADES[grade]}`;
          return markup`<a class="mark ${grade} ${split}" href="#${anchorOf(place, id)}" title="${words}" aria-label="${words}">${SIGNS[grade]}</a>`;
        }),
    );
    return [markup`${task}${fault !== null && markup`<small>with the fault: ${fault}</small>`}`, ...marks];
  });
  const legend = Object.entries(GRADES).map(
    ([grade, name]) => markup`<span class="mark ${grade}">${SIGNS[grade as Grade]}</span> ${name} &nbsp; `,
  );
  return section(
    'Tasks by seed',
    ['Task', ...contenders.map(({ label }) => label)],
    rows,
    markup`${legend} A dashed edge marks the hidden split.`,
  );
}

function trajectory(trial: Trial, place: number, label: string | false): Markup {
  const { inputs, output, outcome, steps, checks, requests, screenshot } = trial.trajectory;
  const stepRows = steps.map(({ id, intent, did, status, reason, durationMs }) => [
    id,
    markup`${intent}<small>${did}</small>`,
    markup`${pill(status, status)}<small>${reason}</small>`,
    `${durationMs} ms`,
  ]);
  const checkRows = checks.map(({ description, passed, actual }) => [
    description,
    passed ? 'holds' : `found ${actual}`,
  ]);
  const requestRows = requests.map(({ method, url, status, error, blocked, stepId }) => [
    markup`<code>${method} ${url}</code>`,
    blocked ? `blocked (${blocked})` : (status ?? error ?? 'no answer'),
    stepId,
  ]);
  const fault =
    trial.fault && `Fault: ${trial.fault.name}${trial.fault.injected ? '' : ' (the run never made this request)'}.`;
  return markup`<details><summary>${pill(trial.grade, GRADES[trial.grade])} ${trial.id} <span class="soft">${label} ${trial.durationMs} ms</span></summary>
<div id="${anchorOf(place, trial.id)}"><p>${trial.reason} ${fault} Belay reported the run as ${outcome}.</p>
<p>Inputs ${json(inputs)}<br>Output ${json(output)}</p>
${stepRows.length > 0 && table(['Step', 'Action', 'Result', 'Time'], stepRows)}
${checkRows.length > 0 && table(['Check', 'Result'], checkRows)}
${requestRows.length > 0 && table(['Request', 'Answer', 'Step'], requestRows)}
${screenshot && markup`<img alt="The page at the end of the run" src="data:image/jpeg;base64,${screenshot}">`}</div></details>\n`;
}

export function pageOf(evaluation: Evaluation): string {
  const { suite, outcome, startedAt, contenders } = evaluation;
  const facts = [...describeEnvironment(evaluation), ['Started', `${startedAt.slice(0, 16).replace('T', ' ')} UTC`]];
  const figures = FIGURES.map(([name, show]) => [name, ...contenders.map(({ metrics }) => show(metrics))]);
  const causes = perContender(
    'Failures by cause',
    evaluation,
    ['Cause', 'Class', 'Count', 'Trajectories'],
    ({ metrics }, place) =>
      metrics.clusters.map(({ cause, grade, trials }) => [
        cause,
        pill(grade, GRADES[grade]),
        trials.length,
        links(place, trials),
      ]),
  );
  const learning = perContender(
    'Learning',
    evaluation,
    ['Skill', 'Shown', 'Result', 'Iterations', 'Cost'],
    ({ lessons }) =>
      lessons.map(({ skill, task, seed, learned, reason, iterations, costUsd }) => [
        skill,
        `${task}, seed ${seed}`,
        learned ? 'learned' : reason,
        iterations,
        dollars(costUsd),
      ]),
  );
  const trajectories = contenders.map(({ label, trials }, place) =>
    trials.map((trial) => trajectory(trial, place, contenders.length > 1 && `${label},`)),
  );
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${suite}: Belay evaluation</title><style>${new Markup(PAGE_STYLE)}</style></head>
<body><main><h1>${suite} ${pill(`verdict ${outcome}`, outcome)}</h1>
<dl>${facts.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>
${contenders.map(tiles)}${violations(evaluation)}${comparison(evaluation)}${causes}
${section('Figures', ['Measure', ...contenders.map(({ label }) => label)], figures, 'Runs with an injected fault count towards safety and recovery, and not towards success. Steps completed never count as success.')}
${learning}${grid(evaluation)}<h2>Trajectories</h2>${trajectories}</main></body></html>
`.text;
}
