// HTTP with no page, under the same origin rules as the browser: every hop of a redirect is checked.

import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { APIRequestContext } from 'playwright';
import type { Password } from '../browser/access.js';
import type { Advice } from '../browser/access-advice.js';
import type { Origins } from '../browser/origins.js';
import { offOrigins } from './guards.js';
import { authorization } from './http-authentication.js';

export interface HttpRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface HttpReply {
  status: number;
  location?: string;
  /** The WWW-Authenticate header. */
  challenge?: string;
  /** Why the site refused, when a setting is missing or wrong. */
  advice?: Advice;
  body: string;
}

/** Sends one request, and follows no redirect. */
export type Transport = (request: HttpRequest) => Promise<HttpReply>;

const MAX_REDIRECTS = 10;
const MAX_REPLY_BYTES = 50_000_000;

/** node:http on its keep-alive agent: `fetch` costs about twice as much a call, which is most of an API route's time. */
export function direct(timeoutMs: number, signal?: AbortSignal): Transport {
  return ({ method, url, headers, body }) =>
    new Promise((resolve, reject) => {
      const send = url.startsWith('https:') ? secureRequest : plainRequest;
      const request = send(url, { method, headers, signal }, (response) => {
        const chunks: Buffer[] = [];
        let bytes = 0;
        response.on('error', reject).on('data', (chunk: Buffer) => {
          chunks.push(chunk);
          bytes += chunk.length;
          if (bytes > MAX_REPLY_BYTES) request.destroy(new Error(`The reply is over ${MAX_REPLY_BYTES} bytes`));
        });
        response.on('end', () =>
          resolve({
            status: response.statusCode ?? 0,
            location: response.headers.location,
            challenge: response.headers['www-authenticate'],
            body: Buffer.concat(chunks).toString(),
          }),
        );
      });
      const timer = setTimeout(() => request.destroy(new Error('net::ERR_TIMED_OUT')), timeoutMs);
      request
        .on('close', () => clearTimeout(timer))
        .on('error', reject)
        .end(body);
    });
}

/** With the cookies and the proxy of a Playwright context. */
export function through(
  context: APIRequestContext,
  timeout: number,
  isRelayed?: (url: string) => Promise<boolean>,
): Transport {
  return async ({ method, url, headers, body }) => {
    // What is not checked here is the certificate of Belay's own relay, which has checked the site's.
    const ignoreHTTPSErrors = await isRelayed?.(url);
    const reply = await context.fetch(url, {
      method,
      headers,
      data: body,
      timeout,
      maxRedirects: 0,
      ignoreHTTPSErrors,
    });
    const { location, 'www-authenticate': challenge } = reply.headers();
    return { status: reply.status(), location, challenge, body: await reply.text() };
  };
}

/** Answers a challenge once. A site carries out nothing that it answers with 401, so the second try repeats nothing. */
export function authenticating(send: Transport, passwordFor: (url: string) => Password | undefined): Transport {
  return async (request) => {
    const reply = await send(request);
    const password = reply.status === 401 ? passwordFor(request.url) : undefined;
    const answer = password && authorization(reply.challenge ?? '', password, request.method, request.url);
    return answer ? send({ ...request, headers: { ...request.headers, authorization: answer } }) : reply;
  };
}

/** Throws `Refused` before any hop that would leave the origins. */
export async function requestWithin(origins: Origins, send: Transport, first: HttpRequest): Promise<HttpReply> {
  let request = first;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    if (!origins.allows(request.url)) throw offOrigins(request.url);
    const reply = await send(request);
    if (!reply.location || reply.status < 300 || reply.status > 399) return reply;
    const url = new URL(reply.location, request.url);
    // Headers and bodies may hold secrets, which belong to the origin they were written for.
    const sameOrigin = url.origin === new URL(request.url).origin;
    const kept =
      sameOrigin && reply.status >= 307 ? request : { method: 'GET', headers: sameOrigin ? request.headers : {} };
    request = { ...kept, url: url.href };
  }
  throw new Error(`${first.url} redirects more than ${MAX_REDIRECTS} times`);
}
