// Which errors of the Messages API are worth another try, and what to tell a person about the others.
import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { messageOf, SetupError } from '../../errors.js';

const FIRST_DELAY_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;

/** The error that no retry can cure, with its remedy. Nothing, for one that may pass. */
export function lastingError(error: unknown, model: string): SetupError | undefined {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return undefined;
  const { status, type, errorCode } = error;
  const said = `It said: ${(error.apiMessage ?? messageOf(error)).slice(0, 300).replace(/\.$/, '')}.`;
  // A spend limit arrives as a 429 too, and an empty balance as a 400.
  const unpaid = /spend_limit|billing/.test(errorCode ?? '') || /credit balance/i.test(error.apiMessage ?? '');
  if (status === 402 || type === 'billing_error' || unpaid) {
    return new SetupError(`The model API will not bill this account. ${said}`, 'Check its credit and spend limits.');
  }
  if (status === 401 || status === 403) {
    return new SetupError(`The model API refused the key. ${said}`, 'Check ANTHROPIC_API_KEY.');
  }
  if (status === 404) {
    return new SetupError(
      `The model API does not know "${model}". ${said}`,
      'Check `models` in belay.yaml, and ANTHROPIC_BASE_URL if it is set.',
    );
  }
  if (status === undefined || status >= 500 || [408, 409, 429].includes(status)) return undefined;
  return new SetupError(`The model API rejected a request for "${model}". ${said}`, 'Check `models` in belay.yaml.');
}

/** The API turned the request away before doing any work, so it is not billed. */
export function wasTurnedAway(error: unknown): boolean {
  if (error instanceof APIConnectionError) {
    let cause: unknown = error;
    while (cause instanceof Error && cause.cause) cause = cause.cause;
    return /ECONNREFUSED|ENOTFOUND|EAI_AGAIN/.test(String((cause as NodeJS.ErrnoException).code));
  }
  return error instanceof APIError && error.status !== undefined;
}

/** The delay that the API asks for, or else one that doubles. */
export function retryDelayMs(error: unknown, failures: number): number {
  const headers: Headers | undefined = error instanceof APIError ? error.headers : undefined;
  const after = headers?.get('retry-after') ?? '';
  const asked = Number(headers?.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now();
  if (asked > 0) return asked;
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS) * (1 - Math.random() / 4);
}
