// Belay as judge.mjs calls it, through the command line, in a repository of its own.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const COMMAND_LIMIT_MS = 300_000;

export function byCommand(executable, { id, goal, result }, folder) {
  const exec = (file, args) =>
    new Promise((done) =>
      execFile(file, args, { cwd: folder, timeout: COMMAND_LIMIT_MS, maxBuffer: 2 ** 26 }, (error, stdout) =>
        done({ ok: !error, stdout }),
      ),
    );
  const git = (...args) => exec('git', args);
  async function belay(...args) {
    const { ok, stdout } = await exec(process.execPath, [resolve(executable), ...args, '--json']);
    try {
      return { ...JSON.parse(stdout), ok };
    } catch {
      return { ok };
    }
  }

  return {
    async import(recording) {
      await git('init', '-b', 'main');
      await git('config', 'user.name', 'Drift corpus');
      await git('config', 'user.email', 'drift@example.com');
      await belay('init');
      writeFileSync(join(folder, 'recording.json'), recording);
      const flags = ['--name', id, '--goal', goal, '--output', `result=${result.selectorOld}`, '--sandbox'];
      const { ok } = await belay('import', 'recording.json', ...flags);
      await git('add', '-A');
      await git('commit', '-m', 'Add the skill');
      return { ok };
    },
    async run(branch) {
      const { outcome, output, failure } = await belay('run', id, ...(branch ? ['--ref', branch] : []));
      return { outcome, output, why: failure?.message };
    },
    async heal() {
      const { outcome, cause, reason, rung, branch } = await belay('heal', id);
      const diff = branch && (await git('diff', '--quiet', 'main', branch, '--', `skills/${id}/contract.yaml`));
      return { outcome, why: `${cause}: ${reason}`, rung, fix: branch, changesContract: !diff?.ok };
    },
  };
}
