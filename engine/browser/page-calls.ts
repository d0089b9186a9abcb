// Calls into the script that runs in every frame.
import type { ElementHandle, Frame, Locator, Page } from 'playwright';
import { messageOf, UsageError } from '../errors.js';
import { packagePath } from '../package-root.js';
import type { PageApi } from './page/api.js';

export const PAGE_SCRIPT_PATH = packagePath('dist', 'page-script.js');

type Answer<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;
type Scripted = { __belay(method: string, args: unknown[]): unknown };

function callOf(method: keyof PageApi, args: unknown[]): string {
  // As one string, because Playwright's own serialiser is slow on large answers.
  return `__belay(${JSON.stringify(method)}, JSON.parse(${JSON.stringify(JSON.stringify(args))}).map((a) => a ?? undefined))`;
}

export async function ask<M extends keyof PageApi>(
  frame: Frame,
  method: M,
  ...args: Parameters<PageApi[M]>
): Promise<Answer<M>> {
  const text = await frame
    .evaluate<string | undefined>(`(async () => JSON.stringify(await ${callOf(method, args)}))()`)
    .catch((error) => {
      const invalid = /'.*' is not a valid (selector|XPath expression)/.exec(messageOf(error));
      throw invalid ? new UsageError(`${invalid[0]}. Correct the target in the playbook.`) : error;
    });
  return text === undefined ? (undefined as Answer<M>) : JSON.parse(text);
}

/** The frame navigated or closed, or the element was replaced, while it was being asked. Asking again may work. */
export function wasInterrupted(error: unknown): boolean {
  return /context was destroyed|navigat|detached|not attached|Cannot find context|__belay is not/i.test(
    messageOf(error),
  );
}

/** The tab closed itself, as a popup does, and the browser lives on. */
export function closedItself(page: Page, error: unknown): boolean {
  return (
    /has been closed/.test(messageOf(error)) &&
    page
      .context()
      .pages()
      .some((other) => other !== page && !other.isClosed())
  );
}

/** As `ask`, but a frame that is changing gives no answer. */
export async function tryAsk<M extends keyof PageApi>(
  frame: Frame,
  method: M,
  ...args: Parameters<PageApi[M]>
): Promise<Answer<M> | undefined> {
  try {
    return await ask(frame, method, ...args);
  } catch (error) {
    if (wasInterrupted(error) || closedItself(frame.page(), error) || (frame.isDetached() && !frame.page().isClosed()))
      return undefined;
    throw error;
  }
}

/** With no id, the element of the frame's last `look`. */
export async function handleOf(frame: Frame, id?: number): Promise<ElementHandle<Element> | undefined> {
  const handle = await frame.evaluateHandle<Element | undefined>(id ? callOf('element', [id]) : callOf('held', []));
  return (handle.asElement() as ElementHandle<Element> | null) ?? undefined;
}

export async function idOfHandle(handle: ElementHandle): Promise<number> {
  return handle.evaluate(
    (element) => ((window as unknown as Scripted).__belay('identify', [[element]]) as [number])[0],
  );
}

/** None while the frame is between documents. */
export async function idsOfLocator(frame: Frame, locator: Locator): Promise<number[]> {
  try {
    return await locator.evaluateAll(
      (found) => (window as unknown as Scripted).__belay('identify', [found]) as number[],
    );
  } catch (error) {
    if (wasInterrupted(error) || closedItself(frame.page(), error)) return [];
    throw error;
  }
}

/** Frames that have a document. One that is still loading would keep a call waiting. */
export function liveFrames(frame: Frame): Frame[] {
  const children = frame.childFrames().filter((child) => !child.isDetached() && child.url() !== '');
  return [frame, ...children.flatMap(liveFrames)];
}
