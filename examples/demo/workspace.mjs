// A scratch git repository, and the `belay` and `git` commands run inside it.
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const BELAY = fileURLToPath(new URL('../../dist/interfaces/cli/main.js', import.meta.url));

/** The demo must never reach the user's own GitHub, cluster, model or alert channels. */
const PERSONAL = /^(ANTHROPIC_|GITHUB_|TEMPORAL_|GIT_|BELAY_(?!BROWSER_PATH|TEMPORAL_PATH))/;

export function openWorkspace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-demo-')));
  const kept = Object.entries(process.env).filter(([name]) => !PERSONAL.test(name));
  const env = { ...Object.fromEntries(kept), GIT_CONFIG_GLOBAL: devNull };
  const running = new Map();

  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  /** `answered` has the JSON of the command as soon as it is printed. */
  function belay(...args) {
    // In a group of its own, so that Ctrl-C reaches it once, from `close`, and it can stop in order.
    const child = spawn(process.execPath, [BELAY, ...args, '--json'], {
      cwd: root,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let [printed, said] = ['', ''];
    child.stderr.setEncoding('utf8').on('data', (text) => {
      said = (said + text).slice(-4000);
    });
    const ended = new Promise((resolve) => child.on('close', resolve)).then((code) => {
      running.delete(child);
      return { code, trouble: new Error(`"belay ${args[0]}" ended with code ${code}.\n${printed}${said}`) };
    });
    running.set(child, ended);
    const answered = new Promise((resolve) => {
      child.stdout.setEncoding('utf8').on('data', (text) => {
        printed += text;
        if (/^(\{.*)?\}$/m.test(printed)) resolve(JSON.parse(printed));
      });
    });
    return { answered, ended };
  }

  git('init', '--quiet');
  git('symbolic-ref', 'HEAD', 'refs/heads/main');
  git('config', 'user.name', 'Belay demo');
  git('config', 'user.email', 'demo@example.com');

  return {
    root,
    git,
    /** Runs a command to its end, and returns its JSON. */
    async run(...args) {
      const { answered, ended } = belay(...args);
      const { code, trouble } = await ended;
      if (code !== 0) throw trouble;
      return answered;
    },
    /** Starts a command that stays up, and returns its JSON. `onExit` is told if it stops. */
    async start(args, onExit) {
      const { answered, ended } = belay(...args);
      const stopped = ended.then(({ trouble }) => Promise.reject(trouble));
      stopped.catch(onExit);
      const answer = await Promise.race([answered, stopped]);
      return answer.error ? stopped : answer;
    },
    async close() {
      for (const child of running.keys()) child.kill('SIGTERM');
      await Promise.all(running.values());
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
