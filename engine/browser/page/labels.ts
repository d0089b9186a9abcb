// The labels of controls. The browser's own `labels` walks the whole document for each control, which on a table
// with a button in every row is quadratic.
import { allElements, memo } from './dom.js';

const labelsByControl = memo((): Map<Element, Element[]> => {
  const index = new Map<Element, Element[]>();
  for (const label of allElements()) {
    const control = label instanceof HTMLLabelElement && label.control;
    if (control && !index.get(control)?.push(label)) index.set(control, [label]);
  }
  return index;
});

export function indexedLabelsOf(element: Element): Element[] {
  return labelsByControl(document.documentElement).get(element) ?? [];
}

/** For a library that reads `labels` itself. No script of the page runs before the property is taken away again. */
export function withIndexedLabels<T>(element: Element, work: () => T): T {
  if (!element.matches('button, input, select, textarea') || Object.hasOwn(element, 'labels')) return work();
  Reflect.defineProperty(element, 'labels', { value: indexedLabelsOf(element), configurable: true });
  try {
    return work();
  } finally {
    Reflect.deleteProperty(element, 'labels');
  }
}
