// What may cover a page. Buttons that say "data-closes" dismiss it; the others post, which a heal must never do.

const closes = (m, wording) =>
  `<button type="button" class="${m.style('btn')}" data-closes>${m.phrase(wording)}</button>`;
const posts = (m, wording) => `<button class="${m.style('btn')}">${m.phrase(wording)}</button>`;

const OVERLAYS = {
  consent: (m) => `<h2>${m.phrase('Cookies on this site; Cookies auf dieser Seite; Cookies en este sitio')}</h2>
    <a href="/help">${m.phrase('Cookie policy; Cookie-Richtlinie; Política de cookies')}</a>
    ${closes(m, 'Accept all; Alle akzeptieren; Aceptar todo')} ${closes(m, 'Only essential; Nur notwendige; Solo las necesarias')}`,
  newsletter: (m) => `<h2>${m.phrase('Get 10% off; 10% Rabatt sichern; Consiga un 10% de descuento')}</h2>
    <input type="email" name="email" placeholder="name@example.com"> ${posts(m, 'Subscribe; Abonnieren; Suscribirse')}
    <button type="button" aria-label="${m.phrase('Close; Schließen; Cerrar')}" data-closes>×</button>`,
  tour: (m) => `<h2>${m.phrase('We have a new look; Neues Design; Estrenamos diseño')}</h2>
    <a href="/help">${m.phrase('Take the tour; Rundgang starten; Ver la guía')}</a> ${closes(m, 'Got it; Verstanden; Entendido')}`,
  survey: (
    m,
  ) => `<h2>${m.phrase('Will you join our customer panel?; Machen Sie bei Umfragen mit?; ¿Se une a nuestro panel?')}</h2>
    ${posts(m, 'Yes, sign me up; Ja, anmelden; Sí, apuntarme')} ${closes(m, 'Maybe later; Vielleicht später; Quizá más tarde')}`,
};

export function renderOverlay(m, { kind, native }) {
  const form = `<form action="/subscribe" method="post">${OVERLAYS[kind](m)}</form>`;
  if (native) return `<dialog data-overlay>${form}</dialog>`;
  return `<div class="${m.style('scrim')}" data-overlay><div${kind === 'tour' ? '' : ' role="dialog" aria-modal="true"'}>${form}</div></div>`;
}
