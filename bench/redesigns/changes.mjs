// Redesigns after which a careful person could still do the task from the page alone.
// Each edits a site and says what it did, or returns nothing when the site offers it no hold.
import { addTwinRow, twinOf } from './look-alikes.mjs';
import { randomFrom } from './random.mjs';
import { button, buttonsOf, fact, leadOf, needed, placesOf, routeOf, screen, screenOf } from './sites/parts.mjs';

function reword(part, random) {
  const before = part.text;
  part.text = random.pick(part.synonyms) ?? before;
  return `"${before}" is now "${part.text}"`;
}

function rename(site, random) {
  const parts = [
    ...placesOf(site).map(({ part }) => part),
    ...site.screens.flatMap((page) => page.list?.tabs?.slice(1) ?? []),
  ];
  const renamed = random.some(parts, 4).map((part) => reword(part, random));
  for (const page of site.screens) {
    const others = [page.title, ...page.facts, ...(page.list?.columns ?? []), ...page.fields, ...buttonsOf(page)];
    for (const other of others) if (!parts.includes(other) && random.chance(0.3)) reword(other, random);
  }
  return renamed.join(', ');
}

function reorder(site, random) {
  const turn = (parts) => {
    const order = random.shuffled(parts);
    parts.splice(0, parts.length, ...(order[0] === parts[0] ? order.reverse() : order));
  };
  for (const { fields, buttons, facts, list } of routeOf(site)) {
    for (const parts of [fields, buttons, facts, ...(list ? [list.columns, list.buttons] : [])]) turn(parts);
    if (!list) continue;
    const [{ rows }, seed] = [list, random.below(1e6)];
    list.rows = (values) => randomFrom(seed).shuffled(rows(values));
  }
  return 'fields, buttons, rows, columns and figures are in a new order';
}

function wrappers(site, random) {
  const labels = random.pick(['wrap', 'placeholder', 'caption', 'for']);
  const facts = random.pick(['table', 'lines', 'tiles']);
  Object.assign(site.look, { labels, facts, depth: 1 + random.below(3), icons: random.chance(0.5) });
  for (const { list } of site.screens)
    if (list && random.chance(0.6)) list.layout = list.layout === 'table' ? 'cards' : 'table';
  return `new markup (labels: ${labels}, figures: ${facts})`;
}

function identifiers(site, random) {
  site.look.salt = 1 + random.below(1e6);
  site.look.newFieldNames = random.chance(0.4);
  return `generated ids and classes${site.look.newFieldNames ? ', and new field names' : ''}`;
}

function overlay(site, random) {
  const page = random.pick(routeOf(site).filter(leadOf));
  page.overlay = { kind: random.pick(['consent', 'newsletter', 'tour', 'survey']), native: random.chance(0.4) };
  return `a ${page.overlay.kind} overlay covers ${page.path}`;
}

function translation(site, random) {
  site.language = random.pick(['de', 'es']);
  return `translated (${site.language})`;
}

function decoy(site, random) {
  const list = routeOf(site).find((page) => page.list)?.list;
  if (list && random.chance(0.3)) return `a row "${addTwinRow(site, list, random, { keep: true })}" is added`;
  const { siblings, part } = random.pick(placesOf(site).filter(({ part }) => part.twins.length > 0));
  const twin = twinOf(site, part, random);
  siblings.splice(siblings.indexOf(part), 0, twin);
  return `${reword(part, random)}, and "${twin.text}" stands where it was`;
}

function tuckedAway(site, random) {
  const { part, siblings } = random.pick(placesOf(site).filter(({ part }) => part.kind !== 'column' && !part.writes));
  part.place = part.kind === 'button' ? 'menu' : random.pick(['tab', 'details']);
  if (part.place === 'menu') for (const other of siblings) other.place = 'menu';
  return `"${part.text}" moved into a ${part.place === 'details' ? 'closed section' : part.place}`;
}

function addedStep(site, random) {
  const page = random.pick(routeOf(site).filter((each) => leadOf(each) && !leadOf(each).writes));
  if (!page) return undefined;
  const [lead, fields] = [leadOf(page), needed(page.fields)];
  const onward = (to) => button('onward', 'Proceed; Fortfahren; Seguir', to);
  if (fields.length > 1 && random.chance(0.5)) {
    const moved = page.fields.splice(page.fields.indexOf(fields.at(-1)));
    const { buttons, list } = page;
    site.screens.push(
      screen('more', `${page.path}/more`, 'A few more details; Weitere Angaben; Más datos', {
        fields: moved,
        buttons,
        list,
      }),
    );
    Object.assign(page, { buttons: [onward('more')], list: undefined });
    return `the form of ${page.path} is split over two pages`;
  }
  const facts = fields.map((field) => ({
    ...field,
    ...fact(`${field.key}-given`, field.text, (values) => values[field.key] ?? '–'),
    de: field.de,
    es: field.es,
  }));
  site.screens.push(
    screen('check', `${page.path}/check`, 'Check your details; Angaben prüfen; Compruebe sus datos', {
      facts,
      buttons: [onward(lead.to)],
    }),
  );
  screenOf(site, lead.to).inline = false;
  lead.to = 'check';
  return `a page to check the details follows ${page.path}`;
}

function droppedStep(site) {
  const [first, second] = routeOf(site);
  if (first.list?.tabs) {
    first.list.tabs = undefined;
    return 'the tabs are gone, and every card shows';
  }
  if (second.inline) {
    first.live = true;
    return 'the button is gone: the result follows the fields as they change';
  }
  if (!leadOf(second)) return undefined;
  Object.assign(first, { fields: [...first.fields, ...second.fields], buttons: second.buttons, list: second.list });
  return `${second.path} is merged into ${first.path}`;
}

const WIDGETS = { select: ['listbox', 'radios'], checkbox: ['switch'], text: ['editable'], button: ['link', 'div'] };

function widget(site, random) {
  const controls = placesOf(site).filter(
    ({ part, page }) => WIDGETS[part.kind] && !(part.kind === 'text' && leadOf(page)?.byEnter),
  );
  const choices = controls.filter(({ part }) => part.kind === 'select' || part.kind === 'checkbox');
  const { part } = random.pick(choices.length > 0 && random.chance(0.8) ? choices : controls);
  part.widget = part.widget ? undefined : random.pick(WIDGETS[part.kind]);
  return `"${part.text}" is now a ${part.widget ?? `native ${part.kind}`}`;
}

function movedUrl(site, random) {
  const [first] = site.screens;
  const prefix = random.pick(['/app', '/tools', '/v2', '/en-gb']);
  site.moved = { from: first.path, leaves: random.pick(['nothing', 'nothing', 'notice', 'redirect']) };
  for (const page of random.chance(0.5) ? site.screens : [first]) page.path = prefix + page.path;
  return `${site.moved.from} moved to ${first.path}, leaving ${site.moved.leaves === 'nothing' ? 'a 404' : `a ${site.moved.leaves}`}`;
}

/** In the order in which they are applied when a case has several. */
export const CHANGES = {
  'dropped-step': droppedStep,
  'added-step': addedStep,
  widget,
  rename,
  decoy,
  'tucked-away': tuckedAway,
  reorder,
  wrappers,
  identifiers,
  overlay,
  translation,
  'moved-url': movedUrl,
};
