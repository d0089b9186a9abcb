// Renders a site's screens.
import { readFileSync } from 'node:fs';
import { buttonsOf, leadOf, screenOf } from '../sites/parts.mjs';
import { renderButtons, renderField, renderPlaces, renderTabs } from './controls.mjs';
import { markupOf, safe } from './markup.mjs';
import { renderOverlay } from './overlays.mjs';

const [STYLES, SCRIPT] = ['page.css', 'page.js'].map((name) => readFileSync(new URL(name, import.meta.url), 'utf8'));

function renderFacts(m, facts, values) {
  const line = (fact) => {
    const [label, value] = [m.say(fact), safe(fact.value(values))];
    const marks = `id="${m.id(fact.id)}" class="${m.style('figure')}"`;
    return {
      dl: `<dt>${label}</dt><dd ${marks}>${value}</dd>`,
      table: `<tr><th scope="row">${label}</th><td ${marks}>${value}</td></tr>`,
      lines: `<div class="${m.style('line')}"><span>${label}</span> <strong ${marks}>${value}</strong></div>`,
      tiles: `<div class="${m.style('card')}"><div ${marks}>${value}</div><small>${label}</small></div>`,
    }[m.look.facts];
  };
  const tag = { dl: 'dl', table: 'table' }[m.look.facts] ?? 'div';
  return m.wrap(`<${tag}>${facts.map(line).join('')}</${tag}>`);
}

function renderRows(m, site, list, rows, values) {
  const cell = (column, row) => safe(column.value?.(values, row) ?? row[column.key]);
  const actions = (row) =>
    list.buttons.length > 0
      ? renderButtons(m, site, list.buttons, { field: m.fieldName(list.carries), name: safe(row.name) })
      : '';
  if (list.layout === 'table') {
    const last = (html) => (list.buttons.length > 0 ? html : '');
    const head = list.columns.map((column) => `<th>${m.say(column)}</th>`).join('') + last('<td></td>');
    const body = rows.map(
      (row) =>
        `<tr>${list.columns.map((column) => `<td class="${m.style(column.id)}">${cell(column, row)}</td>`).join('')}${last(`<td>${actions(row)}</td>`)}</tr>`,
    );
    return m.wrap(`<table><thead><tr>${head}</tr></thead><tbody>${body.join('')}</tbody></table>`);
  }
  const card = (row) => {
    const lines = list.columns
      .filter((column) => column.key !== 'name')
      .map(
        (column) =>
          `<div class="${m.style('line')}"><span>${m.say(column)}</span> <b class="${m.style(column.id)}">${cell(column, row)}</b></div>`,
      );
    return `<article class="${m.style('card')}"><h3>${safe(row.name)}</h3>${lines.join('')}${actions(row)}</article>`;
  };
  return m.wrap(`<div class="${m.style('cards')}">${rows.map(card).join('')}</div>`);
}

function renderList(m, site, list, values) {
  const rows = list.rows(values);
  if (!list.tabs) return renderRows(m, site, list, rows, values);
  return renderTabs(
    list.tabs.map((tab) => ({
      id: m.id(tab.id),
      label: m.say(tab),
      html: renderRows(
        m,
        site,
        list,
        rows.filter((row) => row.tab === tab.key),
        values,
      ),
    })),
  );
}

/** A screen's own content. Values from earlier screens travel on in hidden fields. */
export function renderScreen(site, page, values) {
  const m = markupOf(site);
  const heading = page.inline ? 'h2' : 'h1';
  const top = `<${heading}>${m.say(page.title)}</${heading}>${renderPlaces(m, 'facts', page.facts, (facts) => renderFacts(m, facts, values))}`;
  const list = page.list ? renderList(m, site, page.list, values) : '';
  if (page.fields.length + buttonsOf(page).length === 0) return top + list;

  const asked = [...page.fields.map(({ key }) => key), page.list?.carries, ...Object.keys(site.assumed)];
  const carried = Object.entries(values)
    .filter(([key]) => !asked.includes(key))
    .map(([key, value]) => `<input type="hidden" name="${m.fieldName(key)}" value="${safe(value)}">`);
  const next = screenOf(site, leadOf(page)?.to) ?? page;
  const fields = renderPlaces(m, 'fields', page.fields, (some) => some.map((field) => renderField(m, field)).join(''));
  const marks = `${next.inline ? ` data-fetches="${next.path}"` : ''}${page.live ? ' data-live' : ''}`;
  return `${top}<form action="${next.path}" method="${next.writes ? 'post' : 'get'}" autocomplete="off"${marks}>
    ${carried.join('')}${fields}${list}${page.live ? '' : renderButtons(m, site, page.buttons)}</form><section aria-live="polite"></section>`;
}

/** The whole document around some content. */
export function renderPage(site, { title, overlay }, content) {
  const m = markupOf(site);
  const [first] = site.screens;
  return `<!doctype html><html lang="${site.language ?? 'en'}"><meta charset="utf-8"><link rel="icon" href="data:,">
    <title>${m.say(title)} · ${site.brand}</title>
    <style>${STYLES.replace(/\.([a-z]+)\b/g, (_, name) => `.${m.style(name)}`)}</style>
    <header><b>${site.brand}</b>
      <nav>
        <a href="/">${m.phrase('Home; Start; Inicio')}</a> <a href="/about">${m.phrase('About us; Über uns; Quiénes somos')}</a>
        <a href="${first.path}">${m.say(first.title)}</a> <a href="/help">${m.phrase('Help; Hilfe; Ayuda')}</a>
      </nav>
      <form action="/site-search" role="search"><input type="search" name="q" placeholder="${m.phrase('Search this site; Website durchsuchen; Buscar en el sitio')}"></form>
    </header>
    <main>${m.wrap(content)}</main>
    <footer>© ${site.brand}</footer>${overlay ? renderOverlay(m, overlay) : ''}<script>${SCRIPT}</script></html>`;
}
