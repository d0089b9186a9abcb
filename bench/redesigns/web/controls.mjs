// Renders fields and buttons, native or custom, and the tabs, menus and sections that may hide them.
import { screenOf } from '../sites/parts.mjs';

const ICON = '<svg width="12" height="12" aria-hidden="true"><circle cx="6" cy="6" r="4" fill="currentColor"/></svg> ';
const CHOOSE = 'Choose…; Bitte wählen; Elija…';

function customField(m, field) {
  const [id, name, label] = [m.id(field.id), m.fieldName(field.key), m.say(field)];
  if (field.widget === 'radios') {
    const radios = field.options.map(
      (option) => `<label><input type="radio" name="${name}" value="${option}"> ${option}</label>`,
    );
    return `<fieldset id="${id}"><legend>${label}</legend>${radios.join(' ')}</fieldset>`;
  }
  const named = `id="${id}" aria-labelledby="${id}-label"`;
  const options = field.options?.map((option) => `<li role="option">${option}</li>`).join('');
  const widgets = {
    listbox: `<div role="combobox" tabindex="0" ${named} aria-expanded="false" aria-controls="${id}-list">${m.phrase(CHOOSE)}</div>
      <ul role="listbox" id="${id}-list" hidden>${options}</ul>`,
    switch: `<button type="button" role="switch" aria-checked="false" ${named}></button>`,
    editable: `<div role="textbox" contenteditable="plaintext-only" ${named}></div>`,
  };
  return `<span id="${id}-label">${label}</span>${widgets[field.widget]}<input type="hidden" name="${name}">`;
}

function nativeField(m, field) {
  const [id, label, { labels }] = [m.id(field.id), m.say(field), m.look];
  const bare = labels === 'placeholder' && field.kind !== 'checkbox';
  const common = `id="${id}" name="${m.fieldName(field.key)}" class="${m.style('control')}"`;
  const options = field.options?.map((option) => `<option>${option}</option>`).join('');
  const control = {
    text: `<input type="text" ${common}${bare ? ` placeholder="${label}"` : ''}>`,
    checkbox: `<input type="checkbox" ${common}>`,
    select: `<select ${common}${bare ? ` aria-label="${label}"` : ''}><option value="">${bare ? label : m.phrase(CHOOSE)}</option>${options}</select>`,
  }[field.kind];
  if (bare) return control;
  if (labels === 'caption' && field.kind !== 'checkbox') return `<div>${label}</div>${control}`;
  if (labels === 'wrap') return `<label><span>${label}</span> ${control}</label>`;
  const tag = `<label for="${id}">${label}</label>`;
  return field.kind === 'checkbox' ? `${control} ${tag}` : tag + control;
}

export function renderField(m, field) {
  return m.wrap(`<div class="${m.style('field')}">${(field.widget ? customField : nativeField)(m, field)}</div>`);
}

function renderButton(m, site, button, row) {
  const label = (m.look.icons ? ICON : '') + (m.look.depth > 0 ? `<span>${m.say(button)}</span>` : m.say(button));
  const shown = `${row ? '' : `id="${m.id(button.id)}" `}class="${m.style('btn')} ${m.style(button.id)}"${button.place === 'menu' ? ' role="menuitem"' : ''}`;
  if (!button.to) return `<button type="reset" ${shown}>${label}</button>`;
  const sends = `formaction="${screenOf(site, button.to).path}" formmethod="${button.writes ? 'post' : 'get'}"${row ? ` name="${row.field}" value="${row.name}"` : ''}`;
  if (button.widget === 'link') return `<a href="#" ${shown}>${label}</a><button hidden ${sends}></button>`;
  if (button.widget === 'div')
    return `<div ${shown} role="button" tabindex="0">${label}</div><button hidden ${sends}></button>`;
  return `<button ${shown} ${sends}>${label}</button>`;
}

export function renderButtons(m, site, buttons, row) {
  const render = (place) =>
    buttons.flatMap((each) => (each.place === place ? [renderButton(m, site, each, row)] : [])).join(' ');
  const menu =
    render('menu') &&
    `<button type="button" class="${m.style('btn')}" aria-haspopup="menu" aria-expanded="false">${m.phrase('Actions; Aktionen; Acciones')}</button>
     <div role="menu" hidden>${render('menu')}</div>`;
  return m.wrap(`<div class="${m.style('actions')}">${render(undefined)}${menu}</div>`);
}

/** `panels` are `{ id, label, html }`. The first one shows. */
export function renderTabs(panels) {
  const tabs = panels.map(
    ({ id, label }, index) =>
      `<button type="button" role="tab" id="${id}" aria-controls="${id}-panel" aria-selected="${index === 0}">${label}</button>`,
  );
  const bodies = panels.map(
    ({ id, html }, index) =>
      `<div role="tabpanel" id="${id}-panel" aria-labelledby="${id}"${index ? ' hidden' : ''}>${html}</div>`,
  );
  return `<div role="tablist">${tabs.join('')}</div>${bodies.join('')}`;
}

/** Lays out fields or facts, with those that a redesign tucked away behind a tab or in a closed section. */
export function renderPlaces(m, name, parts, render) {
  const at = (place) => {
    const here = parts.filter((each) => each.place === place);
    return here.length > 0 ? render(here) : '';
  };
  const more = m.phrase(
    name === 'fields' ? 'More options; Weitere Optionen; Más opciones' : 'Full details; Alle Details; Más detalles',
  );
  const open = at(undefined) + (at('details') && `<details><summary>${more}</summary>${at('details')}</details>`);
  if (!at('tab')) return open;
  return renderTabs([
    { id: m.id(`${name}-main`), label: m.phrase('Overview; Übersicht; Resumen'), html: open },
    { id: m.id(`${name}-more`), label: more, html: at('tab') },
  ]);
}
