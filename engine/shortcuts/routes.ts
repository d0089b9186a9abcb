// The fast routes that the walks suggest. Each fits every walk; none has been run yet.

import type { Exchange } from '../browser/report.js';
import { judgeRequest } from '../guards/gate.js';
import { credentialIn } from '../skill/credentials.js';
import { sameData } from '../skill/diff.js';
import { type FastRoute, hasTrait, type Step } from '../skill/playbook.js';
import { replyPaths } from './reply-paths.js';
import { jsonTemplate, urlTemplate } from './template.js';
import { inputsUsedBy, type Walk } from './walk.js';

const BROWSER_HEADER =
  /^(sec-|accept-|content-length|cookie|host|origin|referer|user-agent|connection|priority|proxy-|pragma|cache-control)/;

export function changesSite({ method, url, requestBody }: Exchange): boolean {
  return judgeRequest({ method, url, body: requestBody }) === 'write';
}

/** A route is trusted with an input only if the input was seen to change, and the route changes with it. */
function carriesInputs(route: FastRoute, skipped: Step[], walks: Walk[]): boolean {
  const text = JSON.stringify(route);
  return inputsUsedBy(skipped).every(
    (name) =>
      new Set(walks.map(({ inputs }) => inputs[name])).size > 1 && new RegExp(`\\{\\{inputs\\.${name}[|}]`).test(text),
  );
}

/** Today's date and a credential both look fixed for as long as a climb lasts. */
function willLast(route: FastRoute, today: string): boolean {
  const text = JSON.stringify(route);
  return (
    !text.includes(today) &&
    !text.includes(today.replaceAll('-', '')) &&
    !credentialIn(text) &&
    !text.includes('{{secrets.')
  );
}

/** The one that skips most comes first. */
export function urlRoutes(steps: Step[], walks: Walk[], today: string): FastRoute[] {
  const routes = steps.flatMap((resumed, index): FastRoute[] => {
    const skipped = steps.slice(0, index);
    const reached = walks.filter(({ urls }) => urls.length >= index);
    const writes = reached.some(({ requests }) =>
      requests.some((sent) => changesSite(sent) && skipped.some(({ id }) => id === sent.stepId)),
    );
    const moved = reached.some(({ urls }) => urls[index - 1] !== urls[index - 2]);
    if (index < 2 || !moved || writes || skipped.some((step) => hasTrait(step, 'reads'))) return [];
    const url = urlTemplate(reached.map(({ inputs, urls }) => ({ inputs, seen: urls[index - 1] ?? '' })));
    const route = url && ({ kind: 'url', url, resumeAt: resumed.id } as const);
    return route && carriesInputs(route, skipped, reached) && willLast(route, today) ? [route] : [];
  });
  return routes.reverse();
}

function jsonOf(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

/** The same call in another walk: the last one with this method, from this step, whose path is as long and starts alike. */
function counterpart(model: Exchange, { requests }: Walk): Exchange | undefined {
  const segments = ({ url }: Exchange) => new URL(url).pathname.split('/');
  const shared = (sent: Exchange) =>
    segments(sent).filter((segment, index) => segment === segments(model)[index]).length;
  const alike = requests.filter(
    (sent) =>
      sent.type !== 'document' &&
      sent.method === model.method &&
      sent.stepId === model.stepId &&
      segments(sent).length === segments(model).length,
  );
  return alike.toSorted((a, b) => shared(a) - shared(b)).at(-1);
}

function steadyHeaders(calls: Exchange[]): Record<string, string> | undefined {
  const own = Object.entries(calls[0]?.requestHeaders ?? {}).filter(
    ([name, value]) =>
      !BROWSER_HEADER.test(name) &&
      !['*/*', '[credential]'].includes(value) &&
      calls.every((call) => call.requestHeaders?.[name] === value),
  );
  return own.length > 0 ? Object.fromEntries(own) : undefined;
}

function apiRoute(model: Exchange, steps: Step[], walks: Walk[], today: string): FastRoute | undefined {
  const calls = walks.flatMap((walk) => {
    const call = counterpart(model, walk);
    return call ? [{ ...walk, call }] : [];
  });
  const answered = calls.filter(({ finished }) => finished);
  if (answered.length < walks.filter(({ finished }) => finished).length) return undefined;
  const output = replyPaths(answered.map(({ call, output }) => ({ reply: jsonOf(call.responseBody), output })));
  const url = urlTemplate(calls.map(({ inputs, call }) => ({ inputs, seen: call.url })));
  const posts = model.method === 'POST';
  const body = posts
    ? jsonTemplate(calls.map(({ inputs, call }) => ({ inputs, seen: jsonOf(call.requestBody) })))
    : undefined;
  if (!output || !url || (posts && body === undefined)) return undefined;
  const headers = steadyHeaders(calls.map(({ call }) => call));
  const route: FastRoute = { kind: 'api', method: posts ? 'POST' : 'GET', url, headers, body, output };
  return carriesInputs(route, steps, calls) && willLast(route, today) ? route : undefined;
}

/** Each request is offered first with no browser, and then with the cookies of an opened page. */
export function apiRoutes(steps: Step[], walks: Walk[], today: string): FastRoute[] {
  if (walks.some(({ requests }) => requests.some(changesSite))) return [];
  const calls = (walks[0]?.requests ?? []).filter(
    ({ type, responseBody }) => type !== 'document' && jsonOf(responseBody) !== undefined,
  );
  return calls
    .toReversed()
    .flatMap((call) => apiRoute(call, steps, walks, today) ?? [])
    .filter((route, index, all) => all.findIndex((other) => sameData(other, route)) === index)
    .flatMap((route) => [route, { ...route, browser: true }]);
}
