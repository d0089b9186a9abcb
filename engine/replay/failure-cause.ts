// Reads the cause of a failure from what the run left behind. Pure: it opens no browser.
import { isAccessError } from '../browser/access-advice.js';
import type { Exchange, RunReport } from '../browser/report.js';

export interface Reading {
  cause: 'outage' | 'auth' | 'blocked' | 'input' | 'drift';
  reason: string;
}

/** An error page says little else. A long page that mentions maintenance is a page about maintenance. */
const SHORT_PAGE = 800;
const DOWN =
  /(down|closed|offline) for maintenance|(under|scheduled|undergoing) maintenance|temporarily unavailable|service unavailable|be (right )?back (soon|shortly)|too many requests|bad gateway|wartungsarbeiten|en maintenance|en mantenimiento/i;
const WALL =
  /verify (that )?you('re| are) (a )?human|are you a robot|not a robot|unusual traffic|checking your browser|complete the captcha|automated (access|requests|traffic)|press (and|&) hold|just a moment/i;
const CHALLENGE_FRAME = /captcha|turnstile|challenge/i;
const REFUSED_INPUT =
  /\bno (results?|matches|matching|records?|such|\w+ (was |were )?found)|\bnot found\b|\b(invalid|unknown|unrecogni[sz]ed)\b|not (a )?valid|does(n't| not) exist|could(n't| not) find|nothing (found|matches)/i;

function isDown({ status, error, blocked }: Exchange): boolean {
  if (blocked || isAccessError(error ?? '')) return false;
  return status === undefined ? !!error && !/ERR_ABORTED/.test(error) : status >= 500 || status === 429;
}

/** The page's own calls during the failed step and the one before it. A broken image or tracker elsewhere is no outage. */
function lastCalls({ traffic, steps, page }: RunReport): Exchange[] {
  const last = steps.slice(-2).map(({ id }) => id);
  const calls = traffic.filter(({ type }) => /^(document|xhr|fetch|script)$/.test(type));
  const isRetried = (call: Exchange, index: number): boolean =>
    calls.slice(index + 1).some((later) => later.url === call.url && later.status !== undefined && !isDown(later));
  return calls.filter(
    (call, index) =>
      !isRetried(call, index) &&
      (last.includes(call.stepId ?? '') || call.url === page?.url || steps.length <= 1 || call.type === 'script'),
  );
}

function describeCall({ method, url, status, error }: Exchange): string {
  const { origin, pathname } = new URL(url);
  return `${method} ${origin}${pathname} ${status ? `answered ${status}` : `failed (${error})`}`;
}

export function readEvidence(report: RunReport): Reading {
  const { failure, withheld, page } = report;
  const message = failure?.message ?? withheld?.reason ?? 'The run did not pass.';
  const said = `${page?.title} ${page?.text}`;
  const isShort = (page?.text.length ?? 0) < SHORT_PAGE;
  const calls = lastCalls(report);

  const wall = isShort && (WALL.exec(said)?.[0] ?? page?.frames.find((url) => CHALLENGE_FRAME.test(url)));
  if (wall)
    return { cause: 'blocked', reason: `The site asks for proof of a person ("${wall}"). Belay solves no CAPTCHA.` };
  // A client certificate that the site refuses breaks the connection, as an outage does.
  const isShutOut = failure?.kind === 'login' && /clientCertificates/.test(message);
  if (isShutOut || calls.some(({ error, type }) => type === 'document' && isAccessError(error ?? '')))
    return { cause: 'auth', reason: message };
  const down = calls.find(isDown);
  if (down)
    return { cause: 'outage', reason: /The certificate of /.test(message) ? message : `${describeCall(down)}.` };
  const notice = (isShort ? DOWN.exec(said) : DOWN.exec(page?.alerts.join(' ') ?? ''))?.[0];
  if (notice) return { cause: 'outage', reason: `The site says "${notice}".` };
  if (failure?.kind === 'navigation' && (page?.status ?? 500) >= 500) return { cause: 'outage', reason: message };

  if (failure?.kind === 'password-rejected' || failure?.kind === 'login') return { cause: 'auth', reason: message };
  // A login page may ask for scripts that only members get, and work without them.
  const denied = calls.find(({ status, type }) => status === 401 && type !== 'script');
  if (denied && !failure?.inLogin) return { cause: 'auth', reason: `${describeCall(denied)}.` };
  if (page?.status === 403) {
    return { cause: page.hasPasswordField ? 'auth' : 'blocked', reason: 'The site refuses the page with status 403.' };
  }
  const isSentToLogin = page?.hasPasswordField && /(log|sign)[-_]?(in|on)|auth/i.test(new URL(page.url).pathname);
  const passedIt = report.steps.some(({ action, status }) => action !== 'navigate' && status === 'ok');
  if (
    isSentToLogin &&
    !passedIt &&
    !failure?.inLogin &&
    report.traffic.find(({ type }) => type === 'document')?.url !== page.url
  ) {
    return { cause: 'auth', reason: 'The site sends the skill to its login page.' };
  }

  if (failure?.kind === 'value-refused' && /has no option/.test(message)) return { cause: 'input', reason: message };
  const complaint =
    page?.status !== 404 || passedIt ? page?.alerts.find((alert) => REFUSED_INPUT.test(alert)) : undefined;
  return complaint ? { cause: 'input', reason: `The site says "${complaint}".` } : { cause: 'drift', reason: message };
}
