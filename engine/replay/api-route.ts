// A playbook's fast route through the site's own API: one request, whose reply is mapped to the skill's output.

import type { Origins } from '../browser/origins.js';
import type { Exchange } from '../browser/report.js';
import { StepFailure } from '../browser/step-failure.js';
import { messageOf } from '../errors.js';
import { judgeRequest } from '../guards/gate.js';
import { undeclaredEffect } from '../guards/guards.js';
import { expectedRequests } from '../guards/held-writes.js';
import { type HttpRequest, requestWithin, type Transport } from '../guards/request.js';
import { guardSecrets, type SecretScope, secretResolver } from '../guards/step-values.js';
import { valueAt } from '../skill/compare.js';
import type { Inputs, Output } from '../skill/contract.js';
import { fill, mapStrings, placeholdersIn, type Scope } from '../skill/placeholders.js';
import type { FastRoute } from '../skill/playbook.js';
import { convert } from './values.js';

export type ApiRoute = Extract<FastRoute, { kind: 'api' }>;

export interface ApiCall extends SecretScope {
  inputs: Inputs;
  origins: Origins;
  send: Transport;
  exploring?: boolean;
  traffic: Exchange[];
}

/** A text that is one placeholder of a number or a boolean is sent as that value. */
function fillJson(text: string, scope: Scope): string {
  const [only] = /^\{\{[^{}|]+\}\}$/.test(text) ? placeholdersIn(text) : [];
  const value = only?.scope === 'inputs' ? scope.inputs[only.name] : undefined;
  return (value ?? fill(text, scope)) as string;
}

/** A value that no filter encodes is encoded, so that an input cannot add a parameter or leave its path segment. */
export function encodingValues(address: string): string {
  return address.replace(/(?<!^)\{\{((?:(?!\|\s*(?:url|form)\b)[^{}])+)\}\}/g, '{{$1|url}}');
}

function requestOf(route: ApiRoute, call: ApiCall): HttpRequest {
  const scope = { inputs: call.inputs, secret: secretResolver(call) };
  const url = new URL(fill(encodingValues(route.url), scope), call.skill.contract.url).href;
  guardSecrets(call, JSON.stringify([route.url, route.headers, route.body]), url);
  const headers: Record<string, string> = { accept: 'application/json' };
  if (route.body !== undefined) headers['content-type'] = 'application/json';
  for (const [name, value] of Object.entries(route.headers ?? {})) headers[name.toLowerCase()] = fill(value, scope);
  const isVerbatim = typeof route.body === 'string' && !headers['content-type']?.includes('json');
  const filled = mapStrings(route.body, (text) => fillJson(text, scope));
  return { method: route.method, url, headers, body: isVerbatim ? String(filled) : JSON.stringify(filled) };
}

/** JSON.parse rounds an id that is too long for a double, and says nothing. */
function holdsRoundedId(value: unknown): boolean {
  if (value !== null && typeof value === 'object') return Object.values(value).some(holdsRoundedId);
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

function outputOf(route: ApiRoute, reply: unknown, locale = 'en'): Output {
  const need = (from: unknown, path: string, name: string): unknown => {
    const value = valueAt(from, path);
    if (value === undefined) throw new StepFailure('fast-route', `The reply has no "${path}", the place of ${name}.`);
    return value;
  };
  const output: Output = {};
  for (const [name, { path, each, format, type }] of Object.entries(route.output)) {
    const shape = (value: unknown): unknown => {
      if (Array.isArray(value)) return value.map(shape);
      if (each)
        return Object.fromEntries(Object.entries(each).map(([key, at]) => [key, need(value, at, `${name}.${key}`)]));
      if (value === null || typeof value === 'object') return value;
      if (format === undefined && (!type || typeof value === type)) return value;
      if (holdsRoundedId(value)) return value;
      const text = (format ?? '{{value}}').split('{{value}}').join(String(value));
      // A number in a JSON string may be written for a program or for a person.
      return convert(text, { type, ...(typeof value === 'number' && { locale: 'en' }) }, name, ['en', locale]);
    };
    output[name] = shape(need(reply, path, name));
    if (holdsRoundedId(output[name]))
      throw new StepFailure('fast-route', `The reply gives ${name} with more digits than a number can hold.`);
  }
  return output;
}

/** Throws `StepFailure` or `Refused` when the route does not serve. */
export async function callApi(route: ApiRoute, call: ApiCall): Promise<Output> {
  const { skill, secrets } = call;
  const request = requestOf(route, call);
  const line = `${request.method} ${new URL(request.url).pathname}`;
  // A reviewed route is trusted to be a reading unless its address says otherwise; a candidate must be a known one.
  const trusted = (): boolean => !call.exploring || expectedRequests(skill).some((pattern) => pattern.test(line));
  if (request.method !== 'GET' && !skill.contract.sandbox && judgeRequest(request, trusted()) === 'write') {
    throw undeclaredEffect('write', `${line} looks like a write`);
  }
  const exchange: Exchange = { method: request.method, url: secrets.mask(request.url), type: 'fetch' };
  call.traffic.push(exchange);
  const { status, body } = await requestWithin(call.origins, call.send, request).catch((error) => {
    exchange.error = secrets.mask(messageOf(error)).split('\n')[0];
    throw new StepFailure('fast-route', `${line} failed: ${exchange.error}`);
  });
  exchange.status = status;
  if (status >= 300) throw new StepFailure('fast-route', `${line} answered with status ${status}.`);
  let reply: unknown;
  try {
    reply = JSON.parse(body);
  } catch {
    throw new StepFailure('fast-route', `${line} did not answer with JSON.`);
  }
  return outputOf(route, reply, skill.playbook.environment.locale);
}
