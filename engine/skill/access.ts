// What a site asks before it shows any page: an HTTP password, trust in its authority, or a client certificate.
import { z } from 'zod';

const SECRET = /^\{\{\s*secrets\.(\w+)\s*\}\}$/;
const secret = z.string().regex(SECRET, 'must name a secret, as "{{secrets.NAME}}"');
const origins = z
  .array(z.string())
  .min(1)
  .optional()
  .describe("Where it is sent. By default, the site's origins, or a contract's first origin.");

export const HttpCredentials = z.strictObject({
  username: z.string().describe('A text, or "{{secrets.NAME}}".'),
  password: secret,
  origins,
});
export type HttpCredentials = z.infer<typeof HttpCredentials>;

export const ClientCertificate = z.strictObject({
  certPath: z.string().optional().describe('A PEM certificate, which needs keyPath.'),
  keyPath: z.string().optional(),
  pfxPath: z.string().optional().describe('A PKCS #12 file, in place of the other two.'),
  passphrase: secret.optional(),
  origins,
});
export type ClientCertificate = z.infer<typeof ClientCertificate>;

/** The keys that a site and a contract both have. Paths are relative to the repository. */
export const AccessSettings = z.object({
  httpCredentials: z.array(HttpCredentials).optional().describe('For HTTP authentication, Basic or Digest.'),
  ca: z.string().optional().describe('A PEM file of private certificate authorities to trust.'),
  clientCertificates: z.array(ClientCertificate).optional(),
});
export type AccessSettings = z.infer<typeof AccessSettings>;

/** The secret's name, if the whole text is one. */
export function secretNameIn(text: string | undefined): string | undefined {
  return SECRET.exec(text ?? '')?.[1];
}

export function accessSecrets({ httpCredentials = [], clientCertificates = [] }: AccessSettings = {}): string[] {
  return [
    ...httpCredentials.flatMap(({ username, password }) => [username, password]),
    ...clientCertificates.map(({ passphrase }) => passphrase),
  ].flatMap((text) => secretNameIn(text) ?? []);
}
