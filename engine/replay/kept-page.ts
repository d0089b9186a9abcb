// Keeps the page that a step reads after an effect, and shows it again later. Only a real order can reach it otherwise.

import { html, raw } from 'hono/html';
import type { BrowserEnvironment } from '../browser/environment.js';
import type { Outline } from '../browser/page/outline.js';
import { tryAsk } from '../browser/page-calls.js';
import type { KeptPage } from '../browser/report.js';
import { mapStrings } from '../skill/placeholders.js';
import type { Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import type { InspectedEnvironment, Session } from './session.js';

const MOST_CHARACTERS = 2_000_000;
const NAME = /^[a-z][\w-]*$/;
const VOID = /^(area|br|col|hr|img|input|source|track|wbr)$/;

function textIn(node: Outline): string {
  return typeof node === 'string' ? node : node[2].map(textIn).join('');
}

/** Nothing is kept of a page that is very large, or that has a secret spread over several elements. */
export async function keepPage(session: Session, stepId: string): Promise<KeptPage | undefined> {
  const json = await tryAsk(session.page.mainFrame(), 'outline', MOST_CHARACTERS);
  if (!json) return undefined;
  const root = mapStrings(JSON.parse(json) as Outline, (text) => session.mask(text));
  return session.mask(textIn(root)) === textIn(root) ? { stepId, root } : undefined;
}

function markupOf(node: Outline): string {
  if (typeof node === 'string') return String(html`${node}`);
  const [written, described, children] = node;
  const tag = raw(NAME.test(written) ? written : 'span');
  const attributes = Object.entries(described).map(([name, value]) =>
    NAME.test(name) ? html` ${raw(name)}="${value}"` : '',
  );
  const rest = VOID.test(written) ? '' : html`${raw(children.map(markupOf).join(''))}</${tag}>`;
  return String(html`<${tag}${attributes}>${rest}`);
}

/** A skill of one step, and an environment in which it meets the kept page. Its browser reaches no site. */
export function onKeptPage(
  browserEnv: BrowserEnvironment,
  skill: Skill,
  { root }: KeptPage,
  step: Step,
): { browserEnv: InspectedEnvironment; skill: Skill } {
  const body = `<!doctype html>${markupOf(root)}`;
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
  };
  async function opened({ lease, context }: Session): Promise<void> {
    lease.isolate?.();
    await context.route('**/*', (route) => route.fulfill({ headers, body }));
  }
  const { contract, playbook } = skill;
  const open: Step = { id: 'kept-page', intent: 'Show the kept page', action: 'navigate', url: contract.url };
  return {
    browserEnv: { ...browserEnv, inspector: { opened } },
    skill: {
      ...skill,
      site: skill.site && { ...skill.site, login: undefined },
      contract: { ...contract, sandbox: true, output: undefined, checks: [], samples: [] },
      playbook: { ...playbook, fast: undefined, steps: [open, { ...step, expect: undefined }] },
      anchors: { version: 1, steps: {} },
    },
  };
}
