// A control hides the property of its form that has the same name: with <input name="labels">, form.labels is that
// input. So the build renames these properties throughout the page script, and the new names read the prototype.

/** Only names that nothing but a DOM node has in the page script: `id` and `attributes` are read in other ways. */
export const NODE_PROPERTIES = `labels matches closest contains children childNodes childElementCount parentElement
  parentNode localName tagName nodeType textContent classList getAttribute hasAttribute querySelector querySelectorAll`.split(
  /\s+/,
);

export function aliasOf(property: string): string {
  return `__belay_${property}`;
}

export function defineAliases(): void {
  for (const property of NODE_PROPERTIES) {
    Object.defineProperty(Node.prototype, aliasOf(property), {
      get(this: Node): unknown {
        return Reflect.get(Object.getPrototypeOf(this), property, this);
      },
    });
  }
}
