// Recognises what must never be committed. It goes by shapes and names, so it cannot find every secret.
import type { Target } from './target.js';

const TOKEN =
  /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}|sk-ant-[\w-]{20,}|[sr]k_live_[A-Za-z0-9]{16,}|xox[abprs]-[\w-]{20,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}|Bearer [\w.~+/-]{24,})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/g;
const SIGNATURE =
  /([?&;#](?:x-(?:amz|goog)-(?:signature|credential|security-token)|signature|sig|(?:access|id|auth|refresh)[_-]?token|token|api[_-]?key|client_secret|password|passwd|j?session[_-]?id|phpsessid)=)(?!\{\{)[^&#\s"'\\]{8,}/gi;
const URL_PASSWORD = /(:\/\/[^/\s:@"]{1,200}:)(?!\{\{)[^/\s@"]{1,200}(?=@)/g;
const SECRET_WORDS =
  /(?:^| )(?:pass(?:word|wd|code|phrase|wort)\d?|\w+password|pwd|(?:pw|pass|secret|token|pin)(?= ?(?:field|input|key|\d+)? ?$)|api ?key|t?otp|2fa|mfa|cvv|cvc|card number|(?:security|verification|authentication|one time) code|mot de passe|kennwort|contraseña|senha|wachtwoord|пароль)(?: |$)|密码|密碼|パスワード|비밀번호/;

/** What kind of credential the text holds, if any. */
export function credentialIn(text: string): string | undefined {
  if (text.search(TOKEN) >= 0) return 'a token or private key';
  if (text.search(SIGNATURE) >= 0) return 'a signed URL or a session id';
  if (text.search(URL_PASSWORD) >= 0) return 'a URL with a password';
  return undefined;
}

/** Replaces each credential by what `replace` makes of it and of the text just before it, such as "?token=". */
export function replaceCredentials(text: string, replace: (credential: string, lead: string) => string): string {
  const afterLead = (whole: string, lead: string): string => lead + replace(whole.slice(lead.length), lead);
  return text
    .replace(SIGNATURE, afterLead)
    .replace(URL_PASSWORD, afterLead)
    .replace(TOKEN, (token) => replace(token, ''));
}

/** Whether a label, id or selector, such as "#loginPwd", names a password or the like. */
export function namesSecret(text: string): boolean {
  const words = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return SECRET_WORDS.test(words.replace(/[^\p{L}\p{N}]+/gu, ' '));
}

/** The part of a CSS selector that describes the element itself, after its ancestors. */
export function lastCompound(css: string): string {
  return css.match(/(?:\[[^[\]]*\]|\\.|[^\s>+~[\\])+/g)?.at(-1) ?? '';
}

/** Only the element's own part of a selector counts: a user name also sits inside `.password-form`. */
export function isSecretField({ name, label, placeholder, testId, beside, css, xpath, locator }: Target): boolean {
  return [
    name,
    label,
    placeholder,
    testId,
    beside,
    css && lastCompound(css),
    xpath?.split('/').at(-1),
    locator?.split(').').at(-1),
  ].some((text) => text !== undefined && namesSecret(text));
}
