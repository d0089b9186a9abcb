// The parts that a test site is described with. A redesign edits this description; web/ renders and serves it.

/** Reads "Wording | synonym | synonym ; German ; Spanish". A leading "!" marks a button that writes. */
export function words(source) {
  const [english, de, es] = source.split(';').map((part) => part.trim());
  const [text, ...synonyms] = english.replace(/^!/, '').split(/\s*\|\s*/);
  return { text, synonyms, de, es, writes: english.startsWith('!') };
}

/** `twins` are the wordings of look-alikes: controls that resemble this one and mean something else. */
export function part(key, wording, { twins = [], ...rest } = {}) {
  return { key, id: key, ...words(wording), twins, ...rest };
}

export const text = (key, wording, rest) => part(key, wording, { kind: 'text', ...rest });
export const select = (key, wording, options, rest) => part(key, wording, { kind: 'select', options, ...rest });
export const checkbox = (key, wording, rest) => part(key, wording, { kind: 'checkbox', ...rest });
export const button = (key, wording, to, rest) => part(key, wording, { kind: 'button', to, ...rest });
export const fact = (key, wording, value, rest) => part(key, wording, { kind: 'fact', value, ...rest });
export const column = (key, wording, rest) => part(key, wording, { kind: 'column', ...rest });

export function screen(name, path, title, rest) {
  return { name, path, title: words(title), fields: [], buttons: [], facts: [], ...rest };
}

/** A screen that the task never needs. Reaching it means that the wrong control was used. */
export const deadEnd = (name, title, rest) => screen(name, `/${name}`, title, { stray: true, ...rest });

export const money = (amount) =>
  `£${amount.toLocaleString('en-GB', { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;

/** A fixed, arbitrary number for some words: the sites' stand-in for a database. */
export function figure(...texts) {
  return [...texts.join('/')].reduce((hash, sign) => Math.imul(hash ^ sign.codePointAt(0), 16777619) >>> 0, 2166136261);
}

// Parts are `stray` when the task must leave them alone. The rest of this file finds the ones that it needs.

export const needed = (parts) => parts.filter((each) => !each.stray);
export const screenOf = (site, name) => site.screens.find((each) => each.name === name);
export const buttonsOf = (page) => [...(page.list?.buttons ?? []), ...page.buttons];
export const leadOf = (page) => needed(buttonsOf(page))[0];

/** The screens of the task, in order, as far as its buttons still lead. */
export function routeOf(site) {
  const route = [site.screens[0]];
  while (leadOf(route.at(-1))) route.push(screenOf(site, leadOf(route.at(-1)).to));
  return route;
}

/** Each part that the task needs, with the screen and the list of siblings that hold it. */
export function placesOf(site) {
  return routeOf(site).flatMap((page) => {
    const among = (siblings, wanted) => siblings.filter(wanted).map((part) => ({ page, siblings, part }));
    const controls = [page.fields, page.list?.buttons ?? [], page.buttons];
    const readings = [page.facts, page.list?.columns ?? []];
    return [
      ...controls.flatMap((siblings) => among(siblings, (each) => !each.stray && !each.byEnter)),
      ...readings.flatMap((siblings) => among(siblings, (each) => each.result)),
    ];
  });
}
