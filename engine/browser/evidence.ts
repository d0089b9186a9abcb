// What a page looked like, with its secrets masked: in words for triage, and as a picture for people.
import type { Frame, Page } from 'playwright';
import type { Secrets } from '../secrets/secrets.js';
import { pageText } from './observe.js';
import type { PageEvidence } from './report.js';
import type { Traffic } from './traffic.js';

const TEXT_LENGTH = 4000;
const ALERT_LENGTH = 300;
/** Evidence is taken from pages that have already gone wrong, and may never answer. */
const PATIENCE_MS = 10_000;
const MARK = 'data-belay-secret';

function orElse<T>(work: Promise<T>, fallback: T): Promise<T> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, fallback);
    work.then(resolve, () => resolve(fallback)).finally(() => clearTimeout(timer));
  });
}

export async function evidenceOf(
  session: { network: Traffic; mask(text: string): string },
  page: Page,
): Promise<PageEvidence> {
  const visible = { visible: true };
  const passwordFields = page.frames().map((frame) => frame.locator('input[type="password"]').filter(visible).count());
  const [title, text, alerts, passwords] = await Promise.all([
    orElse(page.title(), ''),
    orElse(pageText(page), ''),
    orElse(page.locator('[role="alert"], [role="alertdialog"]').filter(visible).allInnerTexts(), []),
    Promise.all(passwordFields.map((count) => orElse(count, 0))),
  ]);
  // Masked before it is cut, because half a secret would not be recognised.
  return {
    url: session.mask(page.url()),
    title: session.mask(title),
    status: session.network.documentOf(page)?.status,
    text: session.mask(text).slice(0, TEXT_LENGTH),
    alerts: alerts.map((alert) => session.mask(alert).trim().slice(0, ALERT_LENGTH)).filter(Boolean),
    frames: page
      .frames()
      .slice(1)
      .map((frame) => session.mask(frame.url())),
    hasPasswordField: passwords.some((count) => count > 0),
  };
}

/** The texts come out to be judged here, so that no secret goes into a page that did not have it. */
async function markSecrets(frame: Frame, secrets: Secrets): Promise<void> {
  const shown = await frame.evaluateHandle(() => {
    const found: [Element, string][] = [];
    const visit = (root: ParentNode): void => {
      for (const element of root.querySelectorAll(':not(script, style)')) {
        // Its children's text counts when they are few, for a secret that is partly in bold or highlighted.
        const nodes = [...element.childNodes];
        const texts = nodes.filter((node) => node.nodeType === Node.TEXT_NODE);
        const isLine = texts.some((node) => node.textContent?.trim()) && element.childElementCount < 5;
        const own = (isLine ? nodes : texts).map((node) => node.textContent).join('');
        const text = `${own} ${(element as HTMLInputElement).value ?? ''}`.trim();
        if (text) found.push([element, text]);
        if (element.shadowRoot) visit(element.shadowRoot);
      }
    };
    visit(document);
    return found;
  });
  const texts = await shown.evaluate((found) => found.map(([, text]) => text));
  const secret = texts.flatMap((text, index) => (secrets.mask(text) === text ? [] : [index]));
  await shown.evaluate(
    (found, { secret, mark }) => {
      for (const index of secret) {
        const element = found[index]?.[0];
        (element?.closest('select') ?? element)?.setAttribute(mark, '');
      }
    },
    { secret, mark: MARK },
  );
  await shown.dispose();
}

/** A JPEG with secrets painted over. There is none when the page does not answer: better none than one unmasked. */
export function screenshotOf(page: Page, secrets: Secrets): Promise<Uint8Array | undefined> {
  const take = async (): Promise<Uint8Array> => {
    const frames = secrets.isEmpty ? [] : page.frames().filter((frame) => frame.url() !== '');
    await Promise.all(frames.map((frame) => markSecrets(frame, secrets)));
    const mask = frames.map((frame) => frame.locator(`[${MARK}]`));
    return page.screenshot({
      type: 'jpeg',
      quality: 70,
      mask,
      maskColor: '#000',
      caret: 'initial',
      timeout: PATIENCE_MS,
    });
  };
  return orElse(take(), undefined);
}
