// Says which setting is missing or wrong, when a site will not let the browser in.
import type { AccessPlan } from '../skill/access-of.js';
import { originName } from './origins.js';
import type { Failure } from './report.js';

const WHERE = "the skill's site in belay.yaml, or in its contract";
const CHALLENGED = /ERR_INVALID_AUTH_CREDENTIALS/;
const CLIENT_CERTIFICATE = /CLIENT_AUTH_CERT|ALERT_(CERTIFICATE_|BAD_CERTIFICATE|UNKNOWN_CA)|certificate required/;
const OTHER_HOST = /ALTNAME_INVALID|COMMON_NAME_INVALID|does not match certificate/;
const OTHER_AUTHORITY =
  /CERT_AUTHORITY_INVALID|SELF.SIGNED|UNABLE.TO.(GET.(LOCAL.)?ISSUER|VERIFY)|CERT(IFICATE)?.SIGNATURE/i;

export type Advice = Pick<Failure, 'kind' | 'message'>;

export function asksForPassword(challenge: string | undefined): boolean {
  return /(^|[,\n])\s*(basic|digest)\b/i.test(challenge ?? '');
}

/** The site is up, and wants to know who is asking. */
export function isAccessError(error: string): boolean {
  return CHALLENGED.test(error) || CLIENT_CERTIFICATE.test(error);
}

export function passwordAdvice({ httpCredentials }: AccessPlan, url: string): Advice {
  const origin = originName(url);
  return httpCredentials.some(({ origins }) => origins.includes(origin))
    ? { kind: 'password-rejected', message: `${origin} refused the user name and password of httpCredentials.` }
    : { kind: 'login', message: `${origin} asks for an HTTP password. Set httpCredentials for ${WHERE}.` };
}

/** `error` is Chromium's or Node's. Undefined if it has nothing to do with access. */
export function adviceOn(plan: AccessPlan, url: string, error: string): Advice | undefined {
  const origin = originName(url);
  if (CHALLENGED.test(error)) return passwordAdvice(plan, url);
  if (CLIENT_CERTIFICATE.test(error)) {
    const message = plan.clientCertificates.some(({ origins }) => origins.includes(origin))
      ? `${origin} refused the certificate of clientCertificates.`
      : `${origin} asks for a client certificate. Set clientCertificates for ${WHERE}.`;
    return { kind: 'login', message };
  }
  if (OTHER_HOST.test(error))
    return { kind: 'navigation', message: `The certificate of ${origin} is for another host.` };
  if (!OTHER_AUTHORITY.test(error)) return undefined;
  const remedy = `If that is yours, name its PEM file as ca for ${WHERE}, or in NODE_EXTRA_CA_CERTS.`;
  return {
    kind: 'navigation',
    message: `The certificate of ${origin} is from an authority that is not trusted. ${remedy}`,
  };
}
