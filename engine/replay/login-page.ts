// A site whose session has ended shows its login page, which is neither a result nor the sign of an effect.
import { tryAsk } from '../browser/page-calls.js';
import { StepFailure } from '../browser/step-failure.js';
import type { Anchor } from '../skill/anchors.js';
import type { Session } from './session.js';

/** Says whether the page has a login form, and throws if that form stands in place of the page that was wanted. */
export async function refuseLoginPage(session: Session, anchor: Anchor | undefined): Promise<boolean> {
  const { page, network } = session;
  const form = await tryAsk(page.mainFrame(), 'loginForm');
  if (!form || anchor?.asksPassword) return !!form;
  const isRefusal = [401, 403].includes(network.documentOf(page)?.status ?? 0);
  const isUnexpected = network.wasSentTo(page) || anchor?.asksPassword === false;
  if (form === 'only' || isRefusal || (form === 'mostly' && isUnexpected)) {
    throw new StepFailure(
      'login',
      'The site shows its login page, so the session has ended or the login did not work.',
    );
  }
  return true;
}
