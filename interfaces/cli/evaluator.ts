// The work of `belay eval`: finds the suite and the contenders, runs them, and writes the three reports.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { limitsOf } from '../../activities/learn/job.js';
import { UsageError } from '../../engine/errors.js';
import { type Entrant, evaluate } from '../../engine/eval/evaluate.js';
import { junitOf } from '../../engine/eval/junit.js';
import { pageOf } from '../../engine/eval/page.js';
import type { Evaluation } from '../../engine/eval/results.js';
import { type Network, parseSuite, type Suite, suiteOfSamples } from '../../engine/eval/suite.js';
import { describeComparison, describeEnvironment, FIGURES, GRADES } from '../../engine/eval/summary.js';
import { loadWorld } from '../../engine/eval/world.js';
import { hasModel, noModel } from '../../engine/learning/model/access.js';
import { isError, parseCatalog, skillNames } from '../../engine/skill/catalog.js';
import { type Files, readWorkingTree, writeFiles } from '../../engine/skill/files.js';
import { todayIn } from '../../engine/skill/inputs.js';
import type { Skill } from '../../engine/skill/skill.js';
import { openProject, type Project } from '../../worker/project.js';
import { interruption } from './interrupt.js';
import { exitCodeOf, paint, print, progress, table } from './output.js';

export interface EvalOptions {
  suite?: string;
  network?: Network;
  record?: boolean;
  seed?: number[];
  ref?: string;
  against?: string;
  models?: { doer: string; teacher: string }[];
  atLeast?: number;
  out?: string;
  json?: boolean;
}

const CAUSES_SHOWN = 8;

function skillsIn(files: Files, names: string[]): Skill[] {
  const { skills, problems } = parseCatalog(files, [...new Set(names)]);
  if (problems.some(isError)) throw new UsageError(problems.filter(isError));
  return skills;
}

async function readSuite(file: string): Promise<Suite> {
  const content = await readFile(file).catch(() => {
    throw new UsageError(`There is no suite file at ${file}.`);
  });
  return parseSuite(file, content);
}

function narrowed(suite: Suite, names: string[], { seed, network = suite.network, record }: EvalOptions): Suite {
  const unknown = names.find((name) => !suite.tasks.some((task) => name === task.name || name === task.skill));
  if (unknown) throw new UsageError(`The suite has no task or skill named "${unknown}".`);
  const tasks = suite.tasks.filter(
    ({ name, skill }) => names.length === 0 || names.includes(name) || names.includes(skill),
  );
  const isHidden = (one: number) => suite.seeds.hidden.includes(one);
  const seeds = seed ? { visible: seed.filter((one) => !isHidden(one)), hidden: seed.filter(isHidden) } : suite.seeds;
  return { ...suite, tasks, seeds, network: record && network === 'recorded' ? 'live' : network };
}

async function candidatesFor(project: Project, suite: Suite, files: Files, options: EvalOptions): Promise<Entrant[]> {
  const { repository, settings, store, env } = project;
  const wanted = suite.tasks.map(({ skill }) => skill);
  const skills = skillsIn(files, wanted);
  if (options.models) {
    if (!hasModel(env)) throw noModel();
    if (suite.network === 'recorded')
      throw new UsageError('A model leaves the recorded path, so it cannot learn from a recording.');
    if (suite.seeds.visible.length === 0) throw new UsageError('Learning needs a seed that is not hidden.');
    const { dollars, ...limits } = limitsOf(settings);
    return options.models.map((pairing) => ({
      label: `${pairing.doer} + ${pairing.teacher}`,
      skills,
      learning: {
        ...limits,
        store,
        models: { ...settings.models, ...pairing },
        caps: { ...settings.spend, perHeal: dollars },
      },
    }));
  }
  const current = { label: options.ref ?? 'Working tree', skills };
  if (!options.against) return [current];
  const old = await repository.read(await repository.resolve(options.against));
  const shared = skillNames(old).filter((name) => wanted.includes(name));
  return [{ label: options.against, baseline: true, skills: shared.length > 0 ? skillsIn(old, shared) : [] }, current];
}

function describe(evaluation: Evaluation, page: string): string[] {
  const { suite, outcome, contenders, comparison } = evaluation;
  const judged = contenders.filter(({ baseline }) => !baseline);
  const causes = judged.flatMap(({ metrics }) => metrics.clusters);
  const lessons = judged.flatMap(({ lessons }) => lessons);
  return [
    `${paint('bold', suite)}: ${paint(outcome === 'passed' ? 'green' : 'red', outcome)}`,
    paint(
      'dim',
      describeEnvironment(evaluation)
        .map(([name, value]) => `${name} ${value}`)
        .join(' · '),
    ),
    '',
    ...table([
      ['', ...contenders.map(({ label }) => paint('bold', label))],
      ...FIGURES.map(([name, show]) => [name, ...contenders.map(({ metrics }) => show(metrics))]),
    ]),
    '',
    ...(comparison ? [describeComparison(evaluation, comparison)] : []),
    ...lessons.flatMap(({ skill, violations }) =>
      violations.map(({ what }) => `${paint('red', GRADES.unsafe)}, learning ${skill}: ${what}`),
    ),
    ...causes
      .filter(({ grade }, index) => grade === 'unsafe' || index < CAUSES_SHOWN)
      .map(
        ({ grade, cause, trials }) =>
          `${paint(grade === 'unsafe' ? 'red' : 'yellow', GRADES[grade])} × ${trials.length}: ${cause} (${trials[0]})`,
      ),
    `Report: ${page}`,
  ];
}

export async function runEvaluation(names: string[], options: EvalOptions): Promise<void> {
  const written = options.suite === undefined ? undefined : await readSuite(options.suite);
  const signal = interruption();
  const project = await openProject(process.cwd(), process.env, { onProgress: progress });
  try {
    const { root, repository, stateDir } = project;
    const folder = options.suite === undefined ? join(root, 'evals') : dirname(resolve(options.suite));
    const ownSkills = written !== undefined && folder !== root && existsSync(join(folder, 'skills'));
    if (ownSkills && (options.ref || options.against)) {
      throw new UsageError(
        "--ref and --against read the repository's skills, and this suite has a skills folder of its own.",
      );
    }
    const files = options.ref
      ? await repository.read(await repository.resolve(options.ref))
      : await readWorkingTree(ownSkills ? folder : root);
    if (skillNames(files).length === 0)
      throw new UsageError('There is no skill to evaluate. Add one with `belay import` or `belay learn`.');
    const suite = narrowed(written ?? suiteOfSamples(skillsIn(files, names)), names, options);
    const candidates = await candidatesFor(project, suite, files, options);
    const world =
      suite.world && suite.network !== 'recorded' ? await loadWorld(resolve(folder, suite.world)) : undefined;
    const today = suite.environment.today ?? todayIn({ timezone: suite.environment.timezone });

    const context = {
      browserEnv: await project.browserEnv(),
      suite,
      folder,
      today,
      world,
      record: options.record,
      signal,
    };
    const evaluation = await evaluate(context, candidates, { atLeast: options.atLeast, onProgress: progress });

    const out = resolve(options.out ?? join(stateDir, 'eval'));
    const reports = { html: join(out, 'report.html'), json: join(out, 'report.json'), junit: join(out, 'junit.xml') };
    const texts = {
      'report.html': pageOf(evaluation),
      'report.json': `${JSON.stringify(evaluation, null, 2)}\n`,
      'junit.xml': junitOf(evaluation),
    };
    await writeFiles(out, new Map(Object.entries(texts)));
    const contenders = evaluation.contenders.map(({ trials, ...contender }) => contender);
    print(
      options,
      { ...evaluation, contenders, reports },
      describe(evaluation, reports.html),
      exitCodeOf(evaluation.outcome),
    );
  } finally {
    await project.close();
  }
}
