import type { Command } from 'commander';
import type { StoredProof } from '../../../engine/store/records.js';
import { interruption } from '../interrupt.js';
import { examples } from '../options.js';
import { EXIT, paint, print, progress } from '../output.js';
import { printable } from '../problems.js';

function describe(skill: string, { verdict, reason, compared = [], notCompared = [] }: StoredProof): string[] {
  const colour = verdict === 'proved' ? 'green' : verdict === 'refuted' ? 'red' : 'yellow';
  const lines = [reason ?? '', ...compared, ...notCompared.map((line) => `Not shown: ${line}`)];
  return [`${paint(colour, verdict ?? '')} ${skill}`, ...lines.map((line) => `  ${printable(line)}`)];
}

async function proveRef(name: string, options: { ref: string; json?: boolean }): Promise<void> {
  const { findRoot } = await import('../../../engine/forge/git.js');
  const { openProject } = await import('../../../worker/project.js');
  const { baselineOf } = await import('../../../activities/baselines.js');
  const { proveWritten } = await import('../../../engine/verify/written-fix.js');

  const signal = interruption();
  const project = await openProject(await findRoot(process.cwd()), process.env, { onProgress: progress });
  try {
    const [base, commit] = [
      await project.repository.head({ fresh: true }),
      await project.repository.resolve(options.ref),
    ];
    const [old, candidate] = [await project.skillAt(base, name), await project.skillAt(commit, name)];
    progress(`Comparing ${name} at ${commit.slice(0, 7)} with the default branch's version`);
    const baseline = await baselineOf(project, old);
    const {
      before: _,
      after: __,
      ...found
    } = await proveWritten(await project.browserEnv(), old, candidate, { baseline, signal });
    const proof = {
      ...found,
      reason: found.reason ?? `It passed ${found.passes} of ${found.attempts} runs in fresh browsers.`,
    };
    print(
      options,
      { skill: name, base, commit, ...proof },
      describe(name, proof),
      proof.proved ? EXIT.ok : EXIT.failed,
    );
  } finally {
    await project.close();
  }
}

export function register(program: Command): void {
  program
    .command('prove')
    .description("judge another version of a skill as a fix for the default branch's, with no effect caused")
    .argument('<name>')
    .requiredOption('--ref <ref>', 'the branch, tag or commit that holds the fix')
    .addHelpText(
      'after',
      `${examples('belay prove order-status --ref fix-search', 'belay prove order-status --ref HEAD --json')}` +
        '\n\nExit codes: 0 proved, 1 refuted or unverifiable, 2 wrong usage.',
    )
    .action(proveRef);
}
