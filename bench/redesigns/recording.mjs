// The file that Chrome's Recorder would save for a site's task, and where its result is.
import { leadOf, needed, placesOf, routeOf } from './sites/parts.mjs';

const byId = ({ id, text }) => [[`aria/${text}`], [`#${id}`], [`xpath///*[@id="${id}"]`], [`pierce/#${id}`]];
const click = (selectors) => ({ type: 'click', target: 'main', selectors, offsetX: 8, offsetY: 8 });
const key = (type) => ({ type, target: 'main', key: 'Enter' });

function fieldSteps(field, value) {
  const focus = click(byId(field));
  if (field.kind === 'checkbox') return [focus];
  if (!field.recordedAsClicks) return [focus, { type: 'change', target: 'main', selectors: byId(field), value }];
  return [
    focus,
    click([[`aria/${value}`], [`li:nth-of-type(${field.options.indexOf(value) + 1})`], [`text/${value}`]]),
  ];
}

function leadSteps(page, sample) {
  const { list } = page;
  const lead = leadOf(page);
  if (lead.byEnter) return [key('keyDown'), key('keyUp')];
  if (!list) return [click([...byId(lead), [`text/${lead.text}`]])];
  const rows = list.rows(sample);
  const row = rows.find(({ name }) => name === sample[list.carries]);
  const tab = list.tabs?.find((each) => each.key === row.tab);
  const place = rows.filter((each) => each.tab === row.tab).indexOf(row) + 1;
  const css = `${tab ? `#${tab.id}-panel ` : ''}${list.layout === 'table' ? 'tr' : 'article'}:nth-of-type(${place}) button.${lead.id}`;
  return [...(tab ? [click(byId(tab))] : []), click([[css], [`pierce/${css}`]])];
}

export function recordingOf(site, origin) {
  const [sample] = site.samples;
  const route = routeOf(site);
  const steps = route.slice(0, -1).flatMap((page, index) => {
    const taken = [
      ...needed(page.fields).flatMap((field) => fieldSteps(field, sample[field.key])),
      ...leadSteps(page, sample),
    ];
    return route[index + 1].inline
      ? taken
      : [...taken.slice(0, -1), { ...taken.at(-1), assertedEvents: [{ type: 'navigation', url: '', title: '' }] }];
  });
  const viewport = {
    width: 1280,
    height: 800,
    deviceScaleFactor: 1,
    isMobile: false,
    hasTouch: false,
    isLandscape: false,
  };
  const result = placesOf(site).find(({ part }) => part.result)?.part;
  return {
    recording: {
      title: route[0].title.text,
      steps: [{ type: 'setViewport', ...viewport }, { type: 'navigate', url: origin + route[0].path }, ...steps],
    },
    outputs: result ? { result: result.kind === 'fact' ? `#${result.id}` : `td.${result.id}` } : {},
  };
}
