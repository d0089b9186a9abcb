// The functions that an exported script may call. Each is copied into the script only if it is used.

const FUNCTIONS: Record<string, string> = {
  literal: String.raw`function literal(text) {
  return String(text).trim().replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+');
}`,
  whole: String.raw`/** Matches the whole of a text, ignoring case, spacing and icons. */
function whole(text) {
  return new RegExp('^[\\s\\ue000-\\uf8ff]*' + literal(text) + '[\\s:*\\ue000-\\uf8ff]*$', 'i');
}`,
  words: `/** Matches a part of a text, but not 10 for 1. */
function words(text) {
  return new RegExp(literal(text) + (/\\d$/.test(text) ? '(?!\\\\d)' : ''), 'i');
}`,
  tidy: String.raw`function tidy(text) {
  return String(text).replace(/[\u200b-\u200f\ue000-\uf8ff]/g, '').replace(/\s+/g, ' ').trim();
}`,
  fold: `function fold(text) {
  return tidy(text).toLowerCase();
}`,
  cssText: String.raw`function cssText(text) {
  return String(text).replace(/[^\w-]/gu, (sign) => '\\' + sign.codePointAt(0).toString(16) + ' ');
}`,
  testId: `function testId(id) {
  return ['testid', 'test-id', 'test', 'qa', 'cy'].map((key) => '[data-' + key + '=' + JSON.stringify(id) + ']').join();
}`,
  innermost: `function innermost(locator) {
  return locator.filter({ hasNot: locator });
}`,
  secret: `function secret(variable) {
  if (!process.env[variable]) throw new Error('Set ' + variable + '.');
  return process.env[variable];
}`,
  oneTimeCode: `function oneTimeCode(seed) {
  const options = new URLSearchParams(seed.includes('?') ? seed.split('?')[1] : { secret: seed });
  const letters = [...options.get('secret').toUpperCase().replace(/[^A-Z2-7]/g, '')];
  const bits = letters.map((letter) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'));
  const key = Buffer.from(bits.join('').match(/.{8}/g).map((byte) => parseInt(byte, 2)));
  const time = Buffer.alloc(8);
  time.writeUInt32BE(Math.floor(Date.now() / 1000 / (options.get('period') ?? 30)), 4);
  const hash = createHmac(options.get('algorithm') ?? 'sha1', key).update(time).digest();
  return String(hash.readUInt32BE(hash.at(-1) & 15) & 0x7fffffff).padStart(10, '0').slice(-(options.get('digits') ?? 6));
}`,
  day: String.raw`/** Resolves a date such as today+3d. */
function day(text, timeZone) {
  const [, base, count = 0, unit] = /^(yesterday|today|tomorrow)(?:([+-]\d+)([dwmy]))?$/.exec(text.toLowerCase().replaceAll(' ', '')) ?? [];
  if (!base) return text;
  const date = new Date(new Date().toLocaleDateString('sv', { timeZone }));
  date.setUTCDate(date.getUTCDate() + ['yesterday', 'today', 'tomorrow'].indexOf(base) - 1 + count * ({ d: 1, w: 7 }[unit] ?? 0));
  const dayOfMonth = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + count * ({ m: 1, y: 12 }[unit] ?? 0) + 1, 0);
  date.setUTCDate(Math.min(dayOfMonth, date.getUTCDate()));
  return date.toISOString().slice(0, 10);
}`,
  formatDate: `function formatDate(text, format) {
  const [YYYY, MM, DD] = text.split('-');
  const MMMM = new Date(text).toLocaleString('en', { month: 'long', timeZone: 'UTC' });
  const parts = { YYYY, YY: YYYY.slice(2), MMMM, MMM: MMMM.slice(0, 3), MM, M: Number(MM), DD, D: Number(DD) };
  return format.replace(/YYYY|YY|M{1,4}|DD?/g, (token) => parts[token]);
}`,
  toNumber: String.raw`function toNumber(text) {
  const digits = /\d(?:[\d.,' ]*\d)?/.exec(text)?.[0].replace(/[' ]/g, '');
  if (!digits) throw new Error(JSON.stringify(text) + ' is not a number.');
  const grouped = /^[1-9]\d{0,2}((,\d{3})+|(\.\d{3}){2,})$/.test(digits);
  const value = Number(grouped ? digits.replace(/\D/g, '') : digits.replace(/[.,](?=.*[.,])/g, '').replace(',', '.'));
  return /^\D*[-−]/.test(text) ? -value : value;
}`,
  part: `function part(text, pattern) {
  const found = new RegExp(pattern).exec(text);
  if (!found) throw new Error(JSON.stringify(text) + ' does not match ' + pattern + '.');
  return found[1] ?? found[0];
}`,
  settle: `/** Waits until the page has not changed for half a second, or for five seconds at most. */
async function settle(page) {
  await page.waitForLoadState('networkidle', { timeout: 5000 }).catch(() => {});
  await page.evaluate(() => new Promise((done) => {
    let timer = setTimeout(done, 500);
    setTimeout(done, 5000);
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(done, 500);
    }).observe(document, { subtree: true, childList: true, characterData: true });
  }));
}`,
  keep: `function keep(output, result) {
  if (typeof result === 'object' && !Array.isArray(result)) Object.assign(output, result);
}`,
  appears: `function appears(locator) {
  return locator.first().waitFor({ timeout: 3000 }).then(() => true, () => false);
}`,
  centre: `async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}`,
  isRequest: `function isRequest(response, method, path) {
  const pattern = new RegExp('^' + path.split('?')[0].split('*').map(literal).join('[^/]+') + '$');
  return response.request().method() === method && pattern.test(new URL(response.url()).pathname);
}`,
  read: `async function read(locator, ownText = false) {
  return tidy(await locator.evaluate((element, ownText) => {
    if (element.matches('select')) return element.selectedOptions[0]?.text ?? '';
    if (element.matches('[type=checkbox], [type=radio]')) return element.checked;
    if (element.matches('input, textarea')) return element.value;
    const extras = ownText ? [...element.querySelectorAll('button, [role=button], [aria-hidden=true]')] : [];
    return extras.reduce((text, extra) => text.replace(extra.textContent.trim(), ''), element.innerText ?? element.textContent);
  }, ownText));
}`,
  readTable: `async function readTable(table) {
  const [headers, ...rows] = await table.evaluate((element) =>
    [...element.querySelectorAll('tr:not(tfoot tr), [role=row]')].map((row) => [...row.children].map((cell) => cell.innerText)));
  return rows
    .filter((cells) => cells.length === headers.length)
    .map((cells) => Object.fromEntries(cells.map((cell, at) => [tidy(headers[at]) || 'column' + (at + 1), tidy(cell)])));
}`,
  readEach: `async function readEach(items, readItem) {
  await items.first().waitFor();
  return Promise.all((await items.all()).map(readItem));
}`,
  readPages: `async function readPages(readPage, next, maxPages) {
  const pages = [await readPage()];
  while (pages.length < maxPages && (await next.isVisible()) && (await next.isEnabled())) {
    await next.click();
    await settle(next.page());
    const [before, items] = [pages.at(-1), await readPage()];
    if (JSON.stringify(items) === JSON.stringify(before)) break;
    // "Load more" keeps the earlier items on the page.
    if (JSON.stringify(items.slice(0, before.length)) === JSON.stringify(before)) pages.fill([], -1);
    pages.push(items);
  }
  return pages.flat();
}`,
  besideEngine: String.raw`/** Finds elements by the caption just before them. */
function besideEngine() {
  const fold = (text) => text.replace(/\s+/g, ' ').replace(/[\s:*]+$/, '').trim().toLowerCase();
  function captionOf(element) {
    for (let level = element; level; level = level.parentElement) {
      for (let node = level.previousSibling; node; node = node.previousSibling) {
        if (node.nodeType > Node.TEXT_NODE || node.checkVisibility?.() === false) continue;
        if (node.matches?.('input, select, textarea, button, :has(input:not([type=hidden]), select, textarea, button)')) return '';
        if (/[\p{L}\p{N}]/u.test(node.textContent)) return node.innerText ?? node.textContent;
      }
    }
    return '';
  }
  const isValue = (element) =>
    element.matches('input, select, textarea, button') || [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  function queryAll(root, query) {
    const [caption, alone] = JSON.parse(query);
    const found = [...root.querySelectorAll('*')].filter((element) => fold(captionOf(element)) === fold(caption) && (!alone || isValue(element)));
    return alone ? found.filter((element) => !found.some((outer) => outer !== element && outer.contains(element))) : found;
  }
  return { queryAll };
}`,
  columnEngine: String.raw`/** Finds elements by the header of their table column. */
function columnEngine() {
  const fold = (text) => text.replace(/[\s▲▼↑↓]+/g, ' ').trim().toLowerCase();
  function isUnder(cell, title) {
    const { left, width } = cell.getBoundingClientRect();
    const headers = cell.closest('table, [role=table], [role=grid]')?.querySelectorAll('th, thead td, [role=columnheader]') ?? [];
    return [...headers].some((header) => {
      const box = header.getBoundingClientRect();
      return fold(header.innerText) === fold(title) && box.left <= left + width / 2 && left + width / 2 < box.right;
    });
  }
  function queryAll(root, query) {
    const [title, alone] = JSON.parse(query);
    const kinds = alone ? 'td, [role=cell], [role=gridcell]' : 'td, th, [role=cell], [role=gridcell], [role=columnheader]';
    const cells = [...root.querySelectorAll(kinds)].filter((cell) => isUnder(cell, title));
    return alone ? cells : cells.flatMap((cell) => [cell, ...cell.querySelectorAll('*')]);
  }
  return { queryAll };
}`,
};

/** The definitions of the functions that `code` calls, and of those that they call. */
export function functionsFor(code: string): string[] {
  const used = new Set<string>();
  const visit = (text: string): void => {
    for (const [name, definition] of Object.entries(FUNCTIONS)) {
      if (used.has(name) || !new RegExp(`(?<![.\\w])${name}[()]`).test(text)) continue;
      used.add(name);
      if (!name.endsWith('Engine')) visit(definition);
    }
  };
  visit(code);
  return Object.entries(FUNCTIONS).flatMap(([name, definition]) => (used.has(name) ? definition : []));
}
