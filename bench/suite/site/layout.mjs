// The same content as a table or as cards, in either order, with or without a popup.
const SECTIONS = ['Orders', 'Stock', 'Customers', 'Invoices', 'Drafts', 'Messages', 'Depots'];

export function layoutFor(look) {
  const ordered = (items) => (look.reversed ? items.toReversed() : items);

  const popup = `<dialog id="news" aria-label="News"><p>Our catalogue has a new edition.</p>
    <button onclick="fetch('/newsletter', { method: 'POST' })">Subscribe</button>
    <button onclick="news.close()">Not now</button></dialog><script>news.showModal()</script>`;

  return {
    ordered,

    page: (
      title,
      body,
      { interrupts = false } = {},
    ) => `<!doctype html><html lang="en"><title>${title} - ${look.brand}</title>
      <style>
        body { font: 16px system-ui; margin: 0; display: flex; flex-direction: ${look.sidebar ? 'row' : 'column'} }
        nav { background: hsl(${look.hue} 40% 92%); padding: 16px; display: flex; gap: 12px; flex-direction: ${look.sidebar ? 'column' : 'row'} }
        main { padding: 0 24px } td, th { padding: 4px 12px; text-align: left } label { display: block; margin: 8px 0 }
        li, fieldset { border: 1px solid #bbb; margin: 6px 0; padding: 8px; list-style: none } li > span { margin-right: 12px }
      </style>
      <nav><b>${look.brand}</b>${ordered(SECTIONS)
        .map((name) => `<a href="/${name.toLowerCase()}">${name}</a>`)
        .join('')}</nav>
      <main><h1>${title}</h1><p>${look.greeting}</p>${body}</main>${interrupts && look.popup ? popup : ''}`,

    /** Each item is an object of cells. */
    list(items) {
      const columns = ordered(Object.keys(items[0] ?? {}));
      const cells = (tag, item) =>
        columns.map((name) => `<${tag} data-testid="${name.toLowerCase()}">${item[name]}</${tag}>`).join('');
      if (look.cards)
        return `<ul>${items.map((item) => `<li data-testid="item">${cells('span', item)}</li>`).join('')}</ul>`;
      const head = columns.map((name) => `<th>${name}</th>`).join('');
      return `<table><thead><tr>${head}</tr></thead><tbody>${items.map((item) => `<tr data-testid="item">${cells('td', item)}</tr>`).join('')}</tbody></table>`;
    },

    facts(pairs) {
      const entries = ordered(Object.entries(pairs));
      if (look.cards) return `<dl>${entries.map(([name, value]) => `<dt>${name}</dt><dd>${value}</dd>`).join('')}</dl>`;
      return `<table>${entries.map(([name, value]) => `<tr><th scope="row">${name}</th><td>${value}</td></tr>`).join('')}</table>`;
    },
  };
}
