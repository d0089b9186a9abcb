// Answers Basic (RFC 7617) and Digest (RFC 7616) challenges for requests that no page makes.
import { createHash, randomBytes } from 'node:crypto';
import type { Password } from '../browser/access.js';

const HASHES: Record<string, string> = { MD5: 'md5', 'SHA-256': 'sha256', 'SHA-512-256': 'sha512-256' };
/** A scheme, or a parameter of the scheme before it. */
const PART = /([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

interface Challenge {
  scheme: string;
  parameters: Map<string, string>;
}

function challengesIn(header: string): Challenge[] {
  const challenges: Challenge[] = [];
  for (const [, name = '', quoted, plain] of header.matchAll(PART)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? plain;
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), parameters: new Map() });
    else challenges.at(-1)?.parameters.set(name.toLowerCase(), value);
  }
  return challenges;
}

function digest({ parameters }: Challenge, { username, password }: Password, method: string, url: URL): string[] {
  const { realm = '', nonce = '', algorithm = 'MD5', qop, opaque } = Object.fromEntries(parameters);
  const name = HASHES[algorithm.toUpperCase().replace(/-SESS$/, '')];
  if (!name || (qop && !qop.split(/\s*,\s*/).includes('auth'))) return [];
  const hash = (...parts: string[]): string => createHash(name).update(parts.join(':')).digest('hex');
  const [uri, cnonce, count] = [url.pathname + url.search, randomBytes(12).toString('hex'), '00000001'];
  const user = hash(username, realm, password);
  const key = /-sess$/i.test(algorithm) ? hash(user, nonce, cnonce) : user;
  const response = hash(key, nonce, ...(qop ? [count, cnonce, 'auth'] : []), hash(method, uri));
  const quoted = Object.entries({ username, realm, nonce, uri, response, opaque, cnonce: qop && cnonce }).flatMap(
    ([field, value]) => (value === undefined ? [] : `${field}="${value.replace(/["\\]/g, '\\$&')}"`),
  );
  return [`Digest ${[...quoted, `algorithm=${algorithm}`, ...(qop ? ['qop=auth', `nc=${count}`] : [])].join(', ')}`];
}

/** The Authorization header that answers WWW-Authenticate. Digest comes first, since it does not send the password. */
export function authorization(header: string, password: Password, method: string, url: string): string | undefined {
  const challenges = challengesIn(header);
  const [strongest] = challenges.flatMap((challenge) =>
    challenge.scheme === 'digest' ? digest(challenge, password, method, new URL(url)) : [],
  );
  if (strongest || !challenges.some(({ scheme }) => scheme === 'basic')) return strongest;
  return `Basic ${Buffer.from(`${password.username}:${password.password}`).toString('base64')}`;
}
