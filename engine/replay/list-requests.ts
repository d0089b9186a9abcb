// What the network says of a list that was asked for more.
import type { Exchange } from '../browser/report.js';
import type { Tab } from '../browser/settle.js';

const keyOf = ({ url, requestBody = '' }: Exchange): string => `${url} ${requestBody}`;

/** The requests for data since a mark. One that the page had made before is its background traffic, unless it failed. */
export function requestsSince({ traffic }: Tab, mark: number): Exchange[] {
  const earlier = new Map(traffic.slice(0, mark).map((exchange) => [keyOf(exchange), hasFailed(exchange)]));
  return traffic.slice(mark).filter((exchange) => {
    const { type, blocked } = exchange;
    const isRoutine = type !== 'document' && earlier.get(keyOf(exchange)) === hasFailed(exchange);
    return /^(document|xhr|fetch)$/.test(type) && blocked !== 'origin' && !isRoutine;
  });
}

function hasFailed({ status = 0, error }: Exchange): boolean {
  // A page aborts a request that it no longer needs.
  return status >= 400 || (error !== undefined && error !== 'net::ERR_ABORTED');
}

/** The first that failed and was not made good by another try. */
export function failedAmong(requests: Exchange[]): Exchange | undefined {
  return requests.find(
    (exchange, at) =>
      hasFailed(exchange) &&
      !requests.slice(at + 1).some((later) => keyOf(later) === keyOf(exchange) && !hasFailed(later)),
  );
}

export function describeExchange({ method, url, status, error }: Exchange): string {
  const ending = error ? `failed with ${error}` : status ? `answered with status ${status}` : 'was not answered';
  return `${method} ${url.replace(/^\w+:\/\/[^/]*|\?.*/g, '')} ${ending}`;
}
