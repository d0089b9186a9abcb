// The masked record of what a context's pages asked of the network, and of what they are still waiting for.
import type { BrowserContext, Frame, Page, Request, Response } from 'playwright';
import type { Secrets } from '../secrets/secrets.js';
import { isNetworkAddress, Origins } from './origins.js';
import type { Exchange } from './report.js';

const MAX_REQUEST_BODY = 16_000;
const MAX_RESPONSE_BODY = 1_000_000;
const CARRIES_DATA = new Set(['document', 'xhr', 'fetch']);
/** Streams never finish, and no step depends on a picture or a beacon. */
const NOT_AWAITED = new Set(['eventsource', 'websocket', 'media', 'image', 'ping']);
const CREDENTIAL_HEADER = /^(?:cookie|(?:proxy-)?authorization)$|token|api-?key|csrf|xsrf|secret|session/i;
/** The filtering proxy answers with one of these when it cannot reach a site over plain HTTP. */
const UNREACHABLE = { from: 590, to: 599 };

/** A worker's request has no frame, nor has the first request of a new tab. */
function frameOf(request: Request): Frame | undefined {
  try {
    return request.frame();
  } catch {
    return undefined;
  }
}

export function isWrite({ method, type, blocked }: Exchange): boolean {
  return !/^(?:GET|HEAD|OPTIONS)$/.test(method) && CARRIES_DATA.has(type) && !blocked;
}

export function isUnanswered({ status, error }: Exchange): boolean {
  return status === undefined && error === undefined;
}

export class Traffic {
  readonly exchanges: Exchange[] = [];
  stepId: string | undefined;
  private readonly byRequest = new WeakMap<Request, Exchange>();
  private readonly documents = new WeakMap<Page, Exchange>();
  private readonly departures = new WeakSet<Exchange>();
  private readonly open = new Set<Request>();
  private readonly bodies: Promise<unknown>[] = [];

  constructor(
    context: BrowserContext,
    private readonly origins: Origins,
    private readonly secrets: Secrets,
    private readonly keepBodies = false,
  ) {
    context.on('request', (request) => this.begin(request));
    context.on('response', (response) => this.answer(response));
    context.on('requestfinished', (request) => this.open.delete(request));
    context.on('requestfailed', (request) => this.fail(request));
  }

  inFlight(): number {
    for (const request of this.open) {
      const frame = frameOf(request);
      if (frame?.isDetached() || frame?.page().isClosed()) this.open.delete(request);
    }
    return this.open.size;
  }

  /** The writes to a host that these steps made and that still await an answer. Each tells whether it still does. */
  pendingWrites(stepIds: string[], host: string, port: number): (() => boolean)[] {
    return this.exchanges
      .filter((exchange) => stepIds.includes(exchange.stepId ?? '') && isWrite(exchange) && isUnanswered(exchange))
      .filter(({ url }) => new Origins([url]).allowsTunnel(host, port))
      .map((exchange) => () => isUnanswered(exchange));
  }

  /** The request for the page's own document. */
  documentOf(page: Page): Exchange | undefined {
    return this.documents.get(page);
  }

  /** Whether it was a navigation that no page of the moment shows: the start of a new tab, or of a download. */
  leftPage(exchange: Exchange): boolean {
    return this.departures.has(exchange) && !exchange.blocked;
  }

  markHeld(request: Request): void {
    const exchange = this.byRequest.get(request);
    if (exchange) exchange.blocked = 'write';
  }

  async bodiesRead(): Promise<void> {
    await Promise.all(this.bodies);
  }

  private begin(request: Request): void {
    const url = request.url();
    if (!isNetworkAddress(url)) return;
    const type = request.resourceType();
    const exchange: Exchange = { method: request.method(), url: this.secrets.mask(url), type, stepId: this.stepId };
    if (!this.origins.allows(url)) exchange.blocked = 'origin';
    const body = CARRIES_DATA.has(type) && request.postData();
    if (body) exchange.requestBody = this.secrets.mask(body).slice(0, MAX_REQUEST_BODY);
    if (this.keepBodies && CARRIES_DATA.has(type)) {
      exchange.requestHeaders = Object.fromEntries(
        Object.entries(request.headers()).map(([name, value]) => [
          name,
          CREDENTIAL_HEADER.test(name) ? '[credential]' : this.secrets.mask(value),
        ]),
      );
    }
    this.exchanges.push(exchange);
    this.byRequest.set(request, exchange);
    if (!NOT_AWAITED.has(type)) this.open.add(request);
    const frame = frameOf(request);
    if (!frame && request.isNavigationRequest()) this.departures.add(exchange);
    if (frame && request.isNavigationRequest() && !frame.parentFrame()) this.documents.set(frame.page(), exchange);
  }

  private answer(response: Response): void {
    const request = response.request();
    const exchange = this.byRequest.get(request);
    if (!exchange) return;
    const status = response.status();
    if (status >= UNREACHABLE.from && status <= UNREACHABLE.to) {
      exchange.error = `net::ERR_CONNECTION_FAILED (${response.statusText()})`;
      return;
    }
    exchange.status = status;
    exchange.responseType = response.headers()['content-type']?.split(';')[0];
    if (exchange.responseType === 'text/event-stream') this.open.delete(request);
    else if (request.isNavigationRequest()) this.forgetEarlierDocument(request);
    if (
      this.keepBodies &&
      CARRIES_DATA.has(exchange.type) &&
      /json|xml|text\/(?:plain|csv)/.test(exchange.responseType ?? '')
    ) {
      const keep = (text: string): void => {
        if (text.length <= MAX_RESPONSE_BODY) exchange.responseBody = this.secrets.mask(text);
      };
      this.bodies.push(response.text().then(keep, () => undefined));
    }
  }

  /** Chromium reports no end for the requests of a document that has been replaced. */
  private forgetEarlierDocument(navigation: Request): void {
    const frame = frameOf(navigation);
    for (const request of this.open) {
      if (request !== navigation && frame && frameOf(request) === frame) this.open.delete(request);
    }
  }

  private fail(request: Request): void {
    this.open.delete(request);
    const exchange = this.byRequest.get(request);
    const error = request.failure()?.errorText;
    if (!exchange) return;
    // A download, or an answer with no content, is reported as an aborted navigation.
    if (!exchange.status || error !== 'net::ERR_ABORTED') exchange.error = error;
    else if (exchange.status === 200 && request.isNavigationRequest()) this.departures.add(exchange);
  }
}
