// The page's requests and streams: which are pending, and whether the last action caused them.
import { input, isInUserEvent, now, resumedRoot, startTimer, wake, wrap } from './causes.js';

export interface Call {
  /** As "METHOD /path". */
  line: string;
  url: string;
  started: number;
  /** When the chain of timers and repeats that led to it began. */
  root: number;
  /** How often the same call came just before it, as in a poll. */
  repeats: number;
  /** A handler of a click or a key made it. */
  direct: boolean;
  ended?: number;
  isDone?(): boolean;
}

/** A long poll is made again at once. */
const REPEAT_WITHIN_MS = 30;
const MOST_KEPT = 200;
const LONGEST_MESSAGE = 20_000;

const pending = new Set<Call>();
const latest = new Map<string, Call>();
const streams = new Set<() => boolean>();
const messages: { at: number; text: string }[] = [];
const prompted = new Set<string>();
const unprompted = new Set<string>();
/** Addresses that the browser will never report as loaded. */
const endless = new Set<string>();
const lastSent = { request: -1, message: -1, toWorker: -1 };
let count = 0;

export function isBackground({ line, root, repeats, direct }: Call, ignored: string[] = []): boolean {
  return !direct && (ignored.includes(line) || (repeats > 0 && root < input.at));
}

function begin(method: string, address: unknown): Call {
  const url = URL.parse(String(address), document.baseURI);
  const line = `${method.toUpperCase()} ${url?.pathname}`;
  const [before, timerRoot, direct] = [latest.get(line), resumedRoot(), isInUserEvent()];
  const follows =
    before && !direct && (before.isDone?.() || now() - (before.ended ?? Number.NEGATIVE_INFINITY) < REPEAT_WITHIN_MS);
  const [was, is] = [before?.url, url?.href].map((text) => text?.replace(/\d+/g, ''));
  const isRepeat = before && (follows || (timerRoot !== undefined && was === is));
  const root = timerRoot ?? (follows ? before.root : now());
  const call = { line, url: url?.href ?? '', started: now(), root, repeats: isRepeat ? before.repeats + 1 : 0, direct };
  latest.delete(line);
  if (latest.set(line, call).size > MOST_KEPT) latest.delete(latest.keys().next().value as string);
  if (root >= input.at) [lastSent.request, count] = [now(), count + 1];
  if (input.at > 0 && (root >= input.at || direct)) prompted.add(line);
  else if (root < input.at) unprompted.add(line);
  return call;
}

function track(call: Call): () => void {
  const part = { ...call };
  pending.add(part);
  return () => {
    call.ended = now();
    // The page's own handlers run first, so that what they start is seen before this ends.
    startTimer(() => pending.delete(part) && wake());
  };
}

function hear(data: unknown): void {
  messages.push({ at: now(), text: typeof data === 'string' ? data.slice(0, LONGEST_MESSAGE) : '' });
  if (messages.length > MOST_KEPT) messages.shift();
}

/** In place of `finally`, which the promises of a page with an old polyfill lack. */
function whenSettled<T>(work: Promise<T>, done: () => void): Promise<T> {
  return work.then(
    (value) => {
      done();
      return value;
    },
    (error) => {
      done();
      throw error;
    },
  );
}

function watchFetch(): void {
  const calls = new WeakMap<object, Call>();
  wrap(window, 'fetch', (send, args) => {
    const [wanted, options] = args as [unknown, RequestInit | undefined];
    const request = wanted instanceof Request ? wanted : { method: 'GET', url: wanted };
    const call = begin(options?.method ?? request.method, request.url);
    const answered = (response: Response): Response => {
      calls.set(response, call);
      return response;
    };
    return whenSettled((send(...args) as Promise<Response>).then(answered), track(call));
  });
  for (const reading of ['json', 'text', 'blob', 'arrayBuffer'] as const) {
    wrap(Response.prototype, reading, (read, args, self) => {
      const call = calls.get(self as object) ?? {
        line: '',
        url: '',
        started: now(),
        root: now(),
        repeats: 0,
        direct: false,
      };
      return whenSettled(read(...args) as Promise<unknown>, track(call));
    });
  }
  // A reply that is read piece by piece is a stream.
  wrap(ReadableStreamDefaultReader.prototype, 'read', (read, args) => {
    const isOpen = (): boolean => true;
    streams.add(isOpen);
    return whenSettled(read(...args) as Promise<unknown>, () => streams.delete(isOpen));
  });
}

function watchXhr(): void {
  const opened = new WeakMap<object, unknown[]>();
  wrap(XMLHttpRequest.prototype, 'open', (open, args, self) => {
    opened.set(self as object, args);
    return open(...args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (send, args, self) => {
    const request = self as XMLHttpRequest;
    const [method, url] = opened.get(request) ?? [];
    const call = begin(String(method), url);
    call.isDone = () => request.readyState === XMLHttpRequest.DONE && call.ended === undefined;
    const done = track(call);
    request.addEventListener('loadend', done, { once: true });
    try {
      return send(...args);
    } finally {
      if (request.readyState !== XMLHttpRequest.OPENED) done();
    }
  });
}

function onNew<K extends 'WebSocket' | 'EventSource' | 'SharedWorker'>(
  name: K,
  made: (object: InstanceType<(typeof window)[K]>, url: string) => void,
): void {
  if (!(name in window)) return;
  window[name] = new Proxy(window[name], {
    construct(original, args, target) {
      const object = Reflect.construct(original, args, target);
      made(object, URL.parse(String(args[0]), document.baseURI)?.href ?? '');
      return object;
    },
  });
}

export function watchRequests(): void {
  watchFetch();
  watchXhr();
  const listen = (stream: WebSocket | EventSource): void => {
    streams.add(() => stream.readyState <= stream.OPEN);
    stream.addEventListener('message', (event) => hear((event as MessageEvent).data));
  };
  onNew('WebSocket', listen);
  onNew('EventSource', listen);
  const tell = (post: (...args: unknown[]) => unknown, args: unknown[]): unknown => {
    if ((resumedRoot() ?? now()) >= input.at) lastSent.toWorker = now();
    return post(...args);
  };
  onNew('SharedWorker', ({ port }, url) => {
    endless.add(url);
    wrap(port, 'postMessage', tell);
  });
  wrap(Worker.prototype, 'postMessage', tell);
  if ('ServiceWorker' in window) wrap(ServiceWorker.prototype, 'postMessage', tell);
  wrap(WebSocket.prototype, 'send', (send, args) => {
    if ((resumedRoot() ?? now()) >= input.at) [lastSent.message, count] = [now(), count + 1];
    return send(...args);
  });
}

export function forgetPrompted(): void {
  prompted.clear();
}

/** Whether the last action sent a message on a socket, or to a worker that has a network of its own. */
export function hasMessaged(): boolean {
  return input.at > 0 && Math.max(lastSent.message, lastSent.toWorker) >= input.at;
}

export function pendingCalls(): Call[] {
  return [...pending];
}

export function requestCount(): number {
  return count;
}

/** What the page accounts for itself, so that the browser's own list of open requests can leave it out. */
export function knownAddresses(): string[] {
  return [...endless, ...pendingCalls().map(({ url }) => url)];
}

/** The calls that the page makes by itself, and that the last action did not cause too, as "METHOD /path". */
export function unpromptedLines(): string[] {
  return [...unprompted].filter((line) => !prompted.has(line));
}

/** Whether a call was made with no action behind it: by a page that has just loaded, or by a timer of its own. */
export function isUnprompted(line: string): boolean {
  return latest.has(line) && !prompted.has(line);
}

export interface Streaming {
  /** A socket, an event stream or a long poll is open, and could bring an answer. */
  isOpen: boolean;
  /** The last action sent a request or a message. */
  asked: boolean;
  /** It sent a message, and none has come since. */
  isUnanswered: boolean;
  /** The messages since the last action. */
  heard: string[];
}

export function streaming(ignored: string[]): Streaming {
  return {
    isOpen:
      [...streams].some((isOpen) => isOpen()) ||
      pendingCalls().some((call) => !call.direct && (call.root < input.at || ignored.includes(call.line))),
    asked: input.at > 0 && Math.max(lastSent.request, lastSent.message) >= input.at,
    isUnanswered: input.at > 0 && lastSent.message >= input.at && lastSent.message > (messages.at(-1)?.at ?? -1),
    heard: messages.filter(({ at }) => at >= input.at).map(({ text }) => text),
  };
}
