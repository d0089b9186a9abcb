// Whether there is a model, and which. It loads no SDK, so any command may ask.
import { SetupError } from '../../errors.js';
import type { Price } from './prices.js';

export interface ModelSettings {
  doer?: string;
  teacher?: string;
  prices?: Record<string, Price>;
  /** For one call, in milliseconds. Without it, only a stream that falls silent is given up. */
  timeout?: number;
}

export type Role = 'doer' | 'teacher';

/** The doer makes most of the calls, so it is the cheaper one. Both are the newest of their line with a known price. */
const DEFAULT_MODELS: Record<Role, string> = { doer: 'claude-sonnet-5-5', teacher: 'claude-opus-5-5' };

export function modelNames({ doer, teacher }: ModelSettings = {}): Record<Role, string> {
  return { doer: doer ?? DEFAULT_MODELS.doer, teacher: teacher ?? DEFAULT_MODELS.teacher };
}

export function hasModel(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.ANTHROPIC_API_KEY?.trim());
}

export function noModel(): SetupError {
  return new SetupError(
    'This needs a model, and ANTHROPIC_API_KEY is not set.',
    'Set it, or let your own agent do the work through `belay mcp`.',
  );
}
