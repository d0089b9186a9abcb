// Sites that ask for an HTTP password or a client certificate, and the certificates that they need.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, RequestListener } from 'node:http';
import { createServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const PASSWORD = 'c0rrect h@rse';
export const PASSPHRASE = 'open-sesame-9';

/** Writes NAME.pem and NAME.key for two authorities, three servers and a client. */
export function makeCertificates(folder: string): void {
  const openssl = (line: string) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
  const make = (name: string, more = '-nodes') =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`,
    );
  const by = (ca: string, host: string) =>
    `-CA ${ca}.pem -CAkey ${ca}.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${host}`;
  make('ca');
  make('other-ca');
  make('server', `-nodes ${by('ca', 'IP:127.0.0.1')}`);
  make('stranger', `-nodes ${by('other-ca', 'IP:127.0.0.1')}`);
  make('elsewhere', `-nodes ${by('ca', 'DNS:elsewhere.test')}`);
  make('client', `-passout pass:${PASSPHRASE} ${by('ca', 'DNS:client.test')}`);
  openssl(
    `pkcs12 -export -in client.pem -inkey client.key -passin pass:${PASSPHRASE} -passout pass:${PASSPHRASE} -out client.pfx`,
  );
}

export async function serveTls(folder: string, name: string, handle: RequestListener, options: ServerOptions = {}) {
  const [key, cert, ca] = [`${name}.key`, `${name}.pem`, 'ca.pem'].map((file) => readFileSync(join(folder, file)));
  const server = createServer({ key, cert, ca, ...options });
  const seen: string[] = [];
  server.on('request', (request, response) => {
    if (request.url !== '/favicon.ico') seen.push(`${request.method} ${request.url}`);
    handle(request, response.setHeader('content-type', 'text/html'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { origin: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
}

export const CHALLENGES = {
  Basic: 'Basic realm="staff"',
  Digest: 'Digest realm="staff", nonce="n0nce", qop="auth", algorithm=SHA-256, opaque="x"',
};

export function isAna(scheme: string, { method, headers }: Pick<IncomingMessage, 'method' | 'headers'>): boolean {
  const given = headers.authorization ?? '';
  if (scheme === 'Basic') return given === `Basic ${btoa(`ana:${PASSWORD}`)}`;
  const part = (name: string) => new RegExp(`\\b${name}="?([^",]*)`).exec(given)?.[1];
  const hash = (text: string) => createHash('sha256').update(text).digest('hex');
  const [user, request] = [hash(`ana:staff:${PASSWORD}`), hash(`${method}:${part('uri')}`)];
  return part('response') === hash(`${user}:n0nce:${part('nc')}:${part('cnonce')}:auth:${request}`);
}
