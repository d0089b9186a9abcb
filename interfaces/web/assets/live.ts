// Fetches the page again every few seconds, and changes only what differs, so focus, scroll and typing survive.

const REFRESH_MS = 2_000;
/** Set by the browser or by this script, so the server's copy never has them. */
const LOCAL_ATTRIBUTES = ['open', 'aria-busy', 'data-expired'];

/** A form is never turned into another: a button must keep doing what it said when the pointer reached it. */
function identityOf(node: Node): string {
  return node instanceof Element ? [node.nodeName, node.id, node.getAttribute('data-post')].join(' ') : node.nodeName;
}

function patch(old: Node, next: Node): void {
  if (!(old instanceof Element && next instanceof Element)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old.matches('dialog[open]') || old.isEqualNode(next)) return;
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name) && !LOCAL_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);

  const remaining = [...old.childNodes];
  for (const child of [...next.childNodes]) {
    const at = remaining.findIndex((each) => identityOf(each) === identityOf(child));
    // Text is matched only in place, or a space between tags would discard the elements before the next one.
    if (at < 0 || (at > 0 && !(child instanceof Element))) {
      old.insertBefore(child, remaining[0] ?? null);
      continue;
    }
    for (const skipped of remaining.splice(0, at)) skipped.remove();
    patch(remaining.shift() as Node, child);
  }
  for (const left of remaining) left.remove();
}

function showConnection(live: boolean): void {
  const light = document.getElementById('connection') as HTMLElement;
  const text = live ? 'Live' : 'Offline. Retrying…';
  if (light.textContent !== text) light.textContent = text;
  light.classList.toggle('lost', !live);
}

let newest = 0;

export async function refresh(): Promise<void> {
  const turn = ++newest;
  const response = await fetch(location.href).catch(() => undefined);
  if (response?.status === 401) return location.reload();
  const text = await response?.text().catch(() => undefined);
  if (turn !== newest) return;
  const page = new DOMParser().parseFromString(text ?? '', 'text/html');
  const regions = page.querySelectorAll('[data-live]');
  showConnection(regions.length > 0);
  if (regions.length > 0) document.title = page.title;
  for (const region of regions) patch(document.getElementById(region.id) as Element, region);
}

export function keepLive(): void {
  window.setTimeout(async () => {
    if (!document.hidden) await refresh();
    keepLive();
  }, REFRESH_MS);
}
