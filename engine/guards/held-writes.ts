// While exploring, a write request that nothing accounts for never leaves the browser: a control's name can mislead.
import type { Route } from 'playwright';
import type { Origins } from '../browser/origins.js';
import type { Traffic } from '../browser/traffic.js';
import { escapeRegExp } from '../skill/placeholders.js';
import type { Skill } from '../skill/skill.js';
import { judgeRequest, type Purpose } from './gate.js';

/** Held like any other write, but no step is blamed for it. */
export const TELEMETRY = /analytics|telemetry|beacon|\/(?:collect|metrics|track|rum|ping|heartbeat)\/?$/i;

/** The requests that the playbook's harmless steps are known to make. */
export function expectedRequests({ playbook, anchors }: Skill): RegExp[] {
  return playbook.steps
    .filter((step) => !step.effect)
    .flatMap((step) => [step.expect?.request ?? [], anchors.steps[step.id]?.achieved?.requests ?? []].flat())
    .map((request) => request.replace(/\{\{.*?\}\}/g, '*').split('?')[0] ?? '')
    .map((request) => new RegExp(`^${request.split('*').map(escapeRegExp).join('[^/]+')}$`));
}

export class HeldWrites {
  /** What the current step may send. A page that is only loading has been asked for nothing. */
  private allowance: Purpose | 'anything' | 'nothing' | 'loading' = 'loading';
  private readonly background = new Set<string>();
  private blamed: string | undefined;
  private readonly expected: RegExp[];

  constructor(
    skill: Skill,
    private readonly origins: Origins,
    private readonly traffic: Traffic,
    private readonly warn: (message: string) => void,
  ) {
    this.expected = expectedRequests(skill);
  }

  allow(allowance: HeldWrites['allowance']): void {
    this.allowance = allowance;
  }

  /** The first write that an action caused since this was last asked, as "METHOD /path". */
  take(): string | undefined {
    const { blamed } = this;
    this.blamed = undefined;
    return blamed;
  }

  async screen(route: Route): Promise<void> {
    const request = route.request();
    const [method, url, allowance] = [request.method(), request.url(), this.allowance];
    const line = `${method} ${new URL(url).pathname}`;
    const known = this.expected.some((pattern) => pattern.test(line));
    const harmless = known || allowance === 'search' || allowance === 'login';
    const reads = judgeRequest({ method, url, body: request.postData() ?? undefined }, harmless) === 'read';
    if (reads || allowance === 'anything' || !this.origins.allows(url)) return route.fallback();

    this.traffic.markHeld(request);
    // With its body, because some sites send everything to one address. Without digits, which are times and counters.
    const shape = `${line} ${request.postData()?.replace(/\d+/g, '')}`;
    if (allowance === 'loading' || request.resourceType() === 'ping' || TELEMETRY.test(line))
      this.background.add(shape);
    if (this.background.has(shape)) this.warn(`The page's own request ${line} was held back.`);
    else this.blamed ??= line;
    // "No content" leaves the form on the screen, where an aborted navigation would leave an error page.
    return request.isNavigationRequest() ? route.fulfill({ status: 204 }) : route.abort('blockedbyclient');
  }
}
