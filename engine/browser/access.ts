// A skill's access settings with their secrets resolved and their files read. None of it is ever recorded.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { messageOf, SetupError } from '../errors.js';
import { Secrets } from '../secrets/secrets.js';
import { secretNameIn } from '../skill/access.js';
import type { AccessPlan } from '../skill/access-of.js';

export interface Password {
  origin: string;
  username: string;
  password: string;
}

export interface Access {
  passwords: Password[];
  /** Private authorities, as PEM. */
  authorities: string[];
  /** By origin, the client certificate together with every authority that is trusted. */
  identities: Map<string, SecureContext>;
  /** A file asks for certificates, and not only the environment. */
  needsRelay: boolean;
}

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const extrasByPath = new Map<string, string[]>();

/** The variable often names a system's whole bundle. The browser knows the public authorities in it already. */
function extraAuthorities(path: string | undefined): string[] {
  if (!path) return [];
  const known = extrasByPath.get(path);
  if (known) return known;
  const bare = (pem: string): string => pem.replace(/\s/g, '');
  const published = new Set(rootCertificates.map(bare));
  try {
    const extras = (readFileSync(path, 'utf8').match(CERTIFICATE) ?? []).filter((pem) => !published.has(bare(pem)));
    extrasByPath.set(path, extras);
    return extras;
  } catch {
    // Node has warned of it at its start, and goes on without it too.
    return [];
  }
}

/** What applies with no settings at all. */
export function ambientAccess(env: NodeJS.ProcessEnv): Access {
  const authorities = extraAuthorities(env.NODE_EXTRA_CA_CERTS);
  return { passwords: [], authorities, identities: new Map(), needsRelay: false };
}

function readSetting(root: string, path: string, setting: string): Buffer {
  try {
    return readFileSync(resolve(root, path));
  } catch {
    throw new SetupError(`The file ${path} cannot be read.`, `Put it where Belay runs, or correct ${setting}.`);
  }
}

export function loadAccess({ root, env }: { root: string; env: NodeJS.ProcessEnv }, plan: AccessPlan): Access {
  const valueIn = (text: string): string => {
    const name = secretNameIn(text);
    return name ? new Secrets(env).resolve(plan.storedAs[name] ?? name) : text;
  };
  const named = plan.authorities.flatMap((path) => {
    const found = readSetting(root, path, 'ca').toString().match(CERTIFICATE);
    if (!found) throw new SetupError(`${path} holds no certificate.`, 'Set ca to a file in PEM format.');
    return found;
  });
  const authorities = [...named, ...ambientAccess(env).authorities];
  const identities = new Map<string, SecureContext>();
  for (const { certPath, keyPath, pfxPath, passphrase, origins } of plan.clientCertificates) {
    const [cert, key, pfx] = [certPath, keyPath, pfxPath].map((path) =>
      path ? readSetting(root, path, 'clientCertificates') : undefined,
    );
    const options = { cert, key, pfx, passphrase: passphrase && valueIn(passphrase) };
    try {
      const identity = createSecureContext({ ...options, ca: [...rootCertificates, ...authorities] });
      for (const origin of origins) if (!identities.has(origin)) identities.set(origin, identity);
    } catch (error) {
      throw new SetupError(
        `The client certificate ${certPath ?? pfxPath} cannot be used: ${messageOf(error)}.`,
        'Check its files and its passphrase under clientCertificates.',
      );
    }
  }
  const passwords = plan.httpCredentials.flatMap(({ username, password, origins }) =>
    origins.map((origin) => ({ origin, username: valueIn(username), password: valueIn(password) })),
  );
  return { passwords, authorities, identities, needsRelay: named.length + identities.size > 0 };
}

export function passwordFor({ passwords }: Access, url: string): Password | undefined {
  return passwords.find(({ origin }) => origin === new URL(url).origin);
}
