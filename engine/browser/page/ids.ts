// Numbers that stand for elements in calls from outside. They last until the document is replaced.

const ids = new WeakMap<Element, number>();
const elements: WeakRef<Element>[] = [];

export function idOf(element: Element): number {
  if (!ids.has(element)) ids.set(element, elements.push(new WeakRef(element)));
  return ids.get(element) as number;
}

export function elementOf(id: number): Element | undefined {
  const element = elements[id - 1]?.deref();
  return element?.isConnected ? element : undefined;
}
