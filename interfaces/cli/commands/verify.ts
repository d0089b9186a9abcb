import type { Command } from 'commander';
import type { RunReport } from '../../../engine/browser/report.js';
import type { Stage } from '../../../engine/browser/stage.js';
import { SetupError, UsageError } from '../../../engine/errors.js';
import { type Skill, siteNameOf } from '../../../engine/skill/skill.js';
import { interruption } from '../interrupt.js';
import { examples } from '../options.js';
import { EXIT, paint, print, progress } from '../output.js';
import { counted, problemLine } from '../problems.js';

type SampleResult = { sample: string } & Pick<
  RunReport,
  'outcome' | 'output' | 'checks' | 'failure' | 'degraded' | 'untested' | 'durationMs'
>;

interface SkillResult {
  skill: string;
  outcome: 'passed' | 'failed';
  samples: SampleResult[];
  /** Why it could not be run at all, such as a secret that is not set. */
  error?: string;
}

async function verifySkill(stage: Stage, skill: Skill, signal: AbortSignal): Promise<SkillResult> {
  const { verify } = await import('../../../engine/verify/verify.js');
  try {
    const { passed, runs } = await verify(stage, skill, { times: 1, findStale: true, signal });
    const samples = runs.map(
      ({ sample, report: { outcome, output, checks, failure, degraded, untested, durationMs } }) => ({
        sample,
        outcome,
        output,
        checks,
        failure,
        degraded,
        untested,
        durationMs,
      }),
    );
    return { skill: skill.name, outcome: passed ? 'passed' : 'failed', samples };
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof UsageError)) throw error;
    return { skill: skill.name, outcome: 'failed', samples: [], error: error.message };
  }
}

function describe({ skill, outcome, samples, error }: SkillResult): string[] {
  const details = samples.flatMap(({ sample, outcome, failure, degraded, untested }) => {
    if (failure) return `${sample}: ${failure.stepId ? `at step ${failure.stepId}: ` : ''}${failure.message}`;
    if (degraded) return `${sample}: the fast route failed: ${degraded.message}`;
    return outcome === 'withheld' ? `${sample}: stopped before an effect; untested: ${untested.join(', ')}` : [];
  });
  const head = `${paint(outcome === 'passed' ? 'green' : 'red', outcome)}  ${skill}`;
  return [head, ...(error ? [error] : details).map((line) => `        ${line}`)];
}

async function verifyAll(names: string[], options: { json?: boolean }): Promise<void> {
  const { openProject } = await import('../../../worker/project.js');
  const { lintCatalog, openWorkingTree } = await import('../working-tree.js');

  const { root, files } = await openWorkingTree();
  const { skills, problems, settings } = lintCatalog(files, names);
  const signal = interruption();
  const project = await openProject(root, process.env, { onProgress: progress });
  const results: SkillResult[] = [];
  try {
    // Skills of one site take turns, since they may share an account and its data. Sites run side by side.
    const bySite = new Map<string, Skill[]>();
    for (const skill of skills) bySite.set(siteNameOf(skill), [...(bySite.get(siteNameOf(skill)) ?? []), skill]);
    const queue = bySite.values();
    const work = async (): Promise<void> => {
      for (const siteSkills of queue) {
        for (const skill of siteSkills) {
          signal.throwIfAborted();
          progress(`Verifying ${skill.name}`);
          results.push(await verifySkill(await project.stage(), skill, signal));
        }
      }
    };
    await Promise.all(Array.from({ length: settings.browser.concurrency }, work));
  } finally {
    await project.close();
  }

  results.sort((a, b) => a.skill.localeCompare(b.skill));
  const passed = results.filter(({ outcome }) => outcome === 'passed').length;
  const badFiles = problems.some(({ severity }) => severity === 'error');
  const code = badFiles ? EXIT.usage : passed < results.length ? EXIT.failed : EXIT.ok;
  const text = [
    ...problems.map(problemLine),
    ...results.flatMap(describe),
    `${passed} of ${counted(results.length, 'skill')} passed.`,
  ];
  print(options, { outcome: code === EXIT.ok ? 'passed' : 'failed', skills: results, problems }, text, code);
}

export function register(program: Command): void {
  program
    .command('verify')
    .description("run the working tree's samples in this process, with no Temporal")
    .argument('[names...]', 'the skills to verify; by default, all')
    .addHelpText('after', examples('belay verify', 'belay verify order-status --json'))
    .action(verifyAll);
}
