// Selectors, as recorders write them, to targets.
import type { Target } from '../skill/target.js';
import { tidyText } from './naming.js';

const TEST_ID = /^\[data-(?:testid|test-id|test|qa|cy)=(?:"([^"\\]+)"|'([^'\\]+)'|([\w-]+))\]$/;
/** Chrome's own names for roles. Those that mean "no role" map to nothing. */
const ROLES: Record<string, string | undefined> = {
  image: 'img',
  generic: undefined,
  none: undefined,
  StaticText: undefined,
};

export function cssTarget(css: string): Target {
  const testId = TEST_ID.exec(css)?.slice(1).find(Boolean);
  return testId ? { testId } : { css };
}

/** CSS, in which Puppeteer's >>> and >>>> lead into a shadow root. */
export function piercingTarget(selector: string): Target {
  const [outermost = '', ...inner] = selector.split(/\s*>{3,4}\s*/);
  return inner.reduce<Target>((within, css) => ({ css, within }), { css: outermost });
}

function recorderPart(selector: string): Target | undefined {
  const [, kind, rest = selector] = /^(aria|xpath|pierce|text)\/(.*)$/s.exec(selector) ?? [];
  if (!rest.trim()) return undefined;
  if (kind === 'xpath') return { xpath: rest };
  if (kind === 'text') return tidyText(rest) ? { text: tidyText(rest) } : undefined;
  if (kind !== 'aria') return cssTarget(rest);
  const [, label = rest, given] = /^(.*)\[role="(\w+)"\]$/s.exec(rest) ?? [];
  const role = given && Object.hasOwn(ROLES, given) ? ROLES[given] : given;
  const name = tidyText(label);
  return role || name ? { ...(role && { role }), ...(name && { name }) } : undefined;
}

/** A Recorder selector is a chain from an ancestor to the element. A part that names nothing is passed over. */
export function recorderTarget(chain: string[]): Target | undefined {
  return chain
    .map(recorderPart)
    .reduce((within, part) => (part && within ? { ...part, within } : (part ?? within)), undefined);
}

/** Lower is better: what a person sees, then what the site's authors named, then position. */
export function rankOf({ name, testId, css, text, xpath }: Target): number {
  if (name) return 0;
  if (testId) return 1;
  if (css && /^#[a-z_-]+$/i.test(css)) return 2;
  // The Recorder cuts a text to its shortest unique start, though never below twelve characters.
  if (text && text.length < 12) return 3;
  if (css) return 4;
  return xpath ? 5 : 6;
}
