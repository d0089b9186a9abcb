// A script's HTTP passwords and client certificates, as a contract's settings. Passwords become secrets.
import type { AccessSettings } from '../skill/access.js';
import { originOf } from '../skill/lint-values.js';
import { hasTrait } from '../skill/playbook.js';
import { EnvironmentValue } from '../skill/script-syntax.js';
import type { Demonstration, Move } from './demonstration.js';
import type { Values } from './values.js';

type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields[] =>
  [value].flat().filter((item): item is Fields => typeof item === 'object' && item !== null);
const isGiven = (value: unknown): boolean =>
  value instanceof EnvironmentValue || (typeof value === 'string' && !!value);
const pathIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const hasFiles = ({ certPath, keyPath, pfxPath }: Fields): boolean =>
  Boolean(pathIn(pfxPath) || (pathIn(certPath) && pathIn(keyPath)));

/** A lone % is no escape, and stands for itself. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function noteOn(options: Fields): string[] {
  return [
    ...(options.ignoreHTTPSErrors
      ? [
          'ignoreHTTPSErrors was left out: certificates are always checked. Name a private authority in NODE_EXTRA_CA_CERTS.',
        ]
      : []),
    ...(fieldsOf(options.clientCertificates).some((entry) => !hasFiles(entry))
      ? ['A client certificate was left out: Belay needs its certPath and keyPath, or its pfxPath, written out.']
      : []),
  ];
}

/** Takes "user:password@" out of each address, and treats it as the context's option for that origin. */
export function liftAccess(demonstration: Demonstration, file?: string): Demonstration {
  const given = demonstration.contextOptions ?? [];
  const lifted: Fields[] = [];
  const moves = demonstration.moves.map((move): Move => {
    if (!hasTrait(move.step, 'opensAddress') || !originOf(move.step.url)) return move;
    const url = new URL(move.step.url);
    if (!url.password) return move;
    const { origin, username, password } = url;
    lifted.push({ httpCredentials: { origin, username: decoded(username), password: decoded(password) } });
    Object.assign(url, { username: '', password: '' });
    return { ...move, step: { ...move.step, url: url.href } };
  });
  const notes = fieldsOf(given)
    .flatMap(noteOn)
    .map((message) => ({ severity: 'warning' as const, file, message }));
  return {
    ...demonstration,
    moves,
    contextOptions: [...given, ...lifted],
    warnings: [...demonstration.warnings, ...notes],
  };
}

/** `reached` are the skill's origins. An entry for any other is of no use to it. As in Playwright, a later one wins. */
export function accessSettings({ contextOptions }: Demonstration, values: Values, reached: string[]): AccessSettings {
  const secret = (name: string, value: unknown): string => {
    const [called, clear] = value instanceof EnvironmentValue ? [value.name, ''] : [name, String(value)];
    return values.declare({ step: { action: 'back' }, secret: called }, clear);
  };
  const entries = (key: string, isWhole: (entry: Fields) => boolean): [string[], Fields][] => {
    const all = fieldsOf(contextOptions).flatMap((options) => fieldsOf(options[key]));
    const byOrigin = new Map(all.filter(isWhole).map((entry) => [originOf(String(entry.origin ?? reached[0])), entry]));
    return [...byOrigin].flatMap(([origin = '', entry]) => (reached.includes(origin) ? [[[origin], entry]] : []));
  };
  const httpCredentials = entries('httpCredentials', ({ password }) => isGiven(password)).map(
    ([origins, { username = '', password }]) => ({
      // Where the two are the same word, the name would give the password away.
      username: typeof username === 'string' && username !== password ? username : secret('HTTP_PASSWORD', username),
      password: secret('HTTP_PASSWORD', password),
      origins,
    }),
  );
  const clientCertificates = entries('clientCertificates', hasFiles).map(([origins, entry]) => ({
    ...(pathIn(entry.pfxPath)
      ? { pfxPath: pathIn(entry.pfxPath) }
      : { certPath: pathIn(entry.certPath), keyPath: pathIn(entry.keyPath) }),
    ...(isGiven(entry.passphrase) && { passphrase: secret('CERTIFICATE_PASSPHRASE', entry.passphrase) }),
    origins,
  }));
  return { ...(httpCredentials[0] && { httpCredentials }), ...(clientCertificates[0] && { clientCertificates }) };
}
