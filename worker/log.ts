import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { UsageError } from '../engine/errors.js';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

/** One JSON object a line, on standard error. */
export function createLog(env: NodeJS.ProcessEnv, usualLevel: string): Logger {
  const level = env.BELAY_LOG_LEVEL || usualLevel;
  if (!LEVELS.includes(level)) throw new UsageError(`BELAY_LOG_LEVEL must be one of ${LEVELS.join(', ')}.`);
  const formatters = { level: (name: string) => ({ level: name }) };
  return pino({ level, formatters, timestamp: stdTimeFunctions.isoTime }, destination({ fd: 2, sync: true }));
}
