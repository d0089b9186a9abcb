// What a control with no words is for, as far as its markup tells: class names, data attributes and sprite names.
import { allElements, ancestorsOf, childrenOf, isVisible, memo, textOf } from './dom.js';
import { selectorOfKind, stableClassesOf } from './stable-names.js';
import { wordsOf } from './text.js';

const TOOLTIPS = ['data-tooltip', 'data-title', 'data-original-title', 'data-bs-title', 'data-tippy-content'];
const LARGEST_ICON_PX = 64;
const MOST_WRAPPERS = 3;
const MOST_WORDS = 6;
/** They say that it is an icon or a control, or how it is drawn, and not what it does. */
const EMPTY_WORDS = new Set(
  `icon icons ico svg img glyph glyphicon fa fas far fw alt mdi bi btn button item tool toolbar wrap wrapper inner action ui
   outline outlined solid filled small large sm md lg xs primary secondary default`.split(/\s+/),
);

export function tooltipOf(element: Element): string | undefined {
  return ['title', ...TOOLTIPS].map((name) => element.getAttribute(name)).find(Boolean) ?? undefined;
}

/** A hidden icon has no size, and passes. */
export function isIconSized(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return textOf(element) === '' && Math.max(width, height) <= LARGEST_ICON_PX;
}

/** It may be a control with no sign of being one, whose clicks are heard further up. */
export function isPicture(element: Element): boolean {
  const isLeaf = element.localName === 'svg' || (element.matches('i, span, img') && element.childElementCount === 0);
  return isLeaf && isVisible(element) && isIconSized(element) && stableClassesOf(element).length > 0;
}

function dataOf(element: Element): Attr[] {
  return [...(Reflect.get(Element.prototype, 'attributes', element) as NamedNodeMap)].filter(
    ({ name, value }) => /^data-(?!state)/.test(name) && /^(?!true$|false$)[a-z][a-z_ -]{1,30}$/i.test(value),
  );
}

const marksOf = memo((element): string[] => {
  const source = element.matches('use, img') && ['href', 'xlink:href', 'src'].map((name) => element.getAttribute(name));
  const picture = source && /([a-z][a-z_-]+)(\.\w+)?$/i.exec(source.find(Boolean)?.replace(/^data:.*/s, '') ?? '')?.[1];
  return [...stableClassesOf(element), ...dataOf(element).map(({ value }) => value), ...(picture ? [picture] : [])];
});

const bearersOf = memo((): Map<string, Element[]> => {
  const bearers = new Map<string, Element[]>();
  for (const element of allElements().filter(isVisible)) {
    for (const mark of marksOf(element)) if (!bearers.get(mark)?.push(element)) bearers.set(mark, [element]);
  }
  return bearers;
});

/** The icon with the boxes that hold nothing else. */
function wholeOf(icon: Element): Element {
  let whole = icon;
  for (const outer of ancestorsOf(icon).slice(0, MOST_WRAPPERS)) {
    if (!isIconSized(outer) || childrenOf(outer).some((child) => child !== whole && isVisible(child))) break;
    whole = outer;
  }
  return whole;
}

/** An icon may hold the menu that it opens, whose marks are not its own. */
function partsOf(element: Element): Element[] {
  const isPart = (child: Element): boolean => child instanceof SVGElement || isVisible(child);
  return [element, ...childrenOf(element).filter(isPart).flatMap(partsOf)];
}

/** Selectors that tell an icon from its neighbours by its data attributes, or by the picture in it. */
export function iconSelectors(element: Element): string[] {
  if (!isIconSized(element)) return [];
  const data = (part: Element): string[] => dataOf(part).map(({ name, value }) => `[${CSS.escape(name)}="${value}"]`);
  const inner = partsOf(element)
    .slice(1)
    .flatMap((part) => [...stableClassesOf(part).map((name) => `.${name}`), ...data(part)]);
  return [...data(element), ...inner.map((mark) => `:has(${mark})`)].map((mark) => selectorOfKind(element) + mark);
}

/** Only marks that nothing else in sight bears count, so the cross that every row has gets no hint. */
export function hintOf(element: Element): string | undefined {
  if (!isIconSized(element)) return undefined;
  const whole = wholeOf(element);
  const marks = partsOf(whole).flatMap(marksOf);
  const isOwn = (mark: string): boolean =>
    (bearersOf(document.documentElement).get(mark) ?? []).every((bearer) => whole.contains(bearer));
  // A library's prefix shows in the classes around the icon as well.
  const prefixes = ancestorsOf(whole).slice(0, 2).flatMap(stableClassesOf);
  const shared = new Set(wordsOf([...marks.filter((mark) => !isOwn(mark)), ...prefixes].join(' ')));
  const words = wordsOf(marks.filter(isOwn).join(' ')).filter(
    (word) => /^[a-z]{2}/.test(word) && !shared.has(word) && !EMPTY_WORDS.has(word),
  );
  return words.slice(0, MOST_WORDS).join(' ') || undefined;
}
