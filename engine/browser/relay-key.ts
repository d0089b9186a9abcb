// The key with which the TLS relay speaks to the browser. It is made for this process, and is never stored.
import { createHash, generateKeyPairSync } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';

const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const digest = createHash('sha256')
  .update(pair.publicKey.export({ type: 'spki', format: 'der' }))
  .digest('base64');

/** Despite its name, this makes Chromium accept that one key. It checks every other certificate as usual. */
export const TRUST_RELAY_KEY = `--ignore-certificate-errors-spki-list=${digest}`;

async function certify(): Promise<SecureContext> {
  const { generate } = await import('selfsigned');
  const keyPair = {
    publicKey: pair.publicKey.export({ type: 'spki', format: 'pem' }).toString(),
    privateKey: pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
  const options = { keyType: 'ec', curve: 'P-256', algorithm: 'sha256', keyPair } as const;
  const { cert } = await generate([{ name: 'commonName', value: 'Belay relay' }], options);
  return createSecureContext({ cert, key: keyPair.privateKey });
}

let identity: Promise<SecureContext> | undefined;

export function relayIdentity(): Promise<SecureContext> {
  identity ??= certify();
  return identity;
}
