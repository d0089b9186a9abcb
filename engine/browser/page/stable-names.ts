// Tells the ids and classes that people chose from those that a build or the page's state made up.

const STATE =
  /(^|[-_])(active|open|opened|closed|focus|focused|hover|hovered|selected|checked|disabled|expanded|collapsed|visible|hidden|show|shown|odd|even|first|last|highlighted|loading|dirty|touched|pristine|valid|invalid|blank|empty|asc|desc)$/i;

export function looksGenerated(name: string): boolean {
  if (!/^[a-z][\w-]*$/i.test(name) || /^(css|sc|jss|ng|svelte|emotion)-/.test(name)) return true;
  return name.split(/[-_]+/).some((part) => {
    const versioned = /^[a-z]{4,}\d$/.test(part) && part !== name;
    if (/\d/.test(part)) return !versioned;
    const unspeakable = part.split(/(?=[A-Z])/).filter((word) => !/[aeiouy]./i.test(word) && !/.[aeiouy]/i.test(word));
    if (unspeakable.length > 1 && part !== part.toUpperCase()) return true;
    return /[A-Z]{2}[a-z]|[A-Z][a-z]?[A-Z]/.test(part) || /[^aeiouy]{5}/i.test(part.replace(/[A-Z]/g, 'a'));
  });
}

export function stableIdOf(element: Element): string | undefined {
  const id = element.getAttribute('id');
  return id && !looksGenerated(id) ? id : undefined;
}

export function stableClassesOf(element: Element): string[] {
  return [...element.classList].filter((name) => !looksGenerated(name) && !STATE.test(name) && !name.includes('--'));
}

export function selectorOfKind(element: Element): string {
  const [first] = stableClassesOf(element);
  return element.localName + (first ? `.${first}` : '');
}
