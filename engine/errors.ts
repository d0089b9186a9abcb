/** One thing wrong with a file or an argument. */
export interface Problem {
  severity: 'error' | 'warning';
  message: string;
  file?: string;
  line?: number;
}

export function describeProblem({ file, line, message }: Problem): string {
  return file ? `${file}${line ? `:${line}` : ''}: ${message}` : message;
}

/** The user's files or arguments are wrong. Retrying cannot help, and the command line exits with 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
  readonly problems: Problem[];

  constructor(problems: string | Problem[]) {
    const all: Problem[] = typeof problems === 'string' ? [{ severity: 'error', message: problems }] : problems;
    super(all.map(describeProblem).join('\n'));
    this.problems = all;
  }
}

/** A key, token, secret, browser or server is missing or refused. Retrying cannot help until a person acts. */
export class SetupError extends Error {
  override readonly name = 'SetupError';

  constructor(what: string, remedy: string) {
    super(`${what} ${remedy}`);
  }
}

/** A failure with what was found out about it. `details` joins the error under --json. */
export class ExplainedError extends Error {
  constructor(
    override readonly name: string,
    message: string,
    readonly details: object,
  ) {
    super(message);
  }
}

export function detailsOf(error: unknown): object {
  return error instanceof ExplainedError ? error.details : {};
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
