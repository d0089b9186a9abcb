import { StepFailure } from '../browser/step-failure.js';
import type { Session } from './session.js';

/**
 * A page in an endless loop answers no call, and no call to it times out. While `work` runs the page is asked for a
 * sign of life now and then. If it gives none, it is closed and the work fails.
 */
export async function unlessFrozen<T>(session: Session, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let isSilent = false;
  const frozen = new Promise<never>((_, reject) => {
    const answered = (): void => {
      isSilent = false;
    };
    timer = setInterval(() => {
      if (isSilent) {
        reject(new StepFailure('navigation', 'The page stopped responding, and was closed.'));
        session.page.close().catch(() => undefined);
        return;
      }
      isSilent = true;
      session.page.evaluate('0').then(answered, answered);
    }, session.timeouts.frozenMs);
  });
  return Promise.race([work, frozen]).finally(() => clearInterval(timer));
}
