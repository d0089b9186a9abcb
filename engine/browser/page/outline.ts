// The page as plain data: what is shown, and the attributes that say what each element is. It has no script or address.
import { childNodesOf, isElement, isRendered, styleOf } from './dom.js';
import { currentValueOf } from './semantics.js';

export type Outline = string | [tag: string, attributes: Record<string, string>, children: Outline[]];

const DESCRIBES = /^(id|class|role|title|name|type|for|scope|lang|alt|datetime|(col|row)span|(aria|data)-[\w-]+)$/;
const ACTIVE = /^(script|style|noscript|template|link|meta|base|iframe|frame|object|embed|svg|math|xmp|plaintext)$/;
const LONGEST_ATTRIBUTE = 200;

export function outlineOf(element: Element): Outline {
  const { display } = styleOf(element);
  const isShown = isRendered(element) && !ACTIVE.test(element.localName);
  // A hidden element stays as an empty one, so that its siblings keep their places.
  if (!isShown) return [ACTIVE.test(element.localName) ? 'template' : element.localName, { hidden: '' }, []];
  const described = element
    .getAttributeNames()
    .map((name) => [name, element.getAttribute(name) ?? ''] as const)
    .filter(([name, value]) => DESCRIBES.test(name) && value.length <= LONGEST_ATTRIBUTE);
  const value = element.matches('input:not([type="password"])') && { value: currentValueOf(element) };
  const children = childNodesOf(element).flatMap((node) =>
    isElement(node) ? [outlineOf(node)] : node.nodeType === Node.TEXT_NODE ? [node.textContent ?? ''] : [],
  );
  const attributes = { ...Object.fromEntries(described), ...value, style: `display:${display}` };
  return [element.localName, attributes, children];
}
