import { type ChildProcess, spawn } from 'node:child_process';
import { packagePath } from '../../engine/package-root.js';

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Standard output, parsed. Reading it throws unless that is exactly one JSON document. */
  // biome-ignore lint/suspicious/noExplicitAny: tests look at whatever the command printed.
  readonly json: any;
}

export interface RunningCli {
  process: ChildProcess;
  /** Both streams, so far. */
  printed(): string;
  ended: Promise<CliResult>;
  stop(signal?: NodeJS.Signals): Promise<CliResult>;
}

/** This process's environment, without the developer's own keys, tokens and servers. */
export function testEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const personal = /^(ANTHROPIC_|GITHUB_|TEMPORAL_|AWS_|BELAY_SECRET_)/;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !personal.test(name))), ...extra };
}

/** Starts the built command line in `cwd`. */
export function startCli(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}): RunningCli {
  const child = spawn(process.execPath, [packagePath('dist/interfaces/cli/main.js'), ...args], {
    cwd,
    env: testEnv(env),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      text[name] += chunk;
    });
  }
  const ended = new Promise<CliResult>((resolve) => {
    child.on('close', (code) => {
      const json = { get: () => JSON.parse(text.stdout) };
      resolve(Object.defineProperty({ code, ...text }, 'json', json) as CliResult);
    });
  });
  return {
    process: child,
    printed: () => text.stdout + text.stderr,
    ended,
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

export function runCli(cwd: string, args: string[], env?: NodeJS.ProcessEnv): Promise<CliResult> {
  return startCli(cwd, args, env).ended;
}
