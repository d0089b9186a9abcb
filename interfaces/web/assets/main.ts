// The dashboard's script. The server renders every page; this keeps it current and sends its forms.
import { listenForActions } from './actions.js';
import { keepLive, refresh } from './live.js';

const SEARCH_DELAY_MS = 120;

function searchWhileTyping(): void {
  let timer: number | undefined;
  document.addEventListener('input', ({ target }) => {
    const form = (target as Element).closest<HTMLFormElement>('form[role=search]');
    if (!form) return;
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    history.replaceState(null, '', `${form.action}?${new URLSearchParams(fields)}`);
    clearTimeout(timer);
    timer = window.setTimeout(refresh, SEARCH_DELAY_MS);
  });
}

/** Artifacts expire before the records that name them do. */
function explainMissingImages(): void {
  const explain = (image: HTMLImageElement): void => image.closest('.shot')?.setAttribute('data-expired', '');
  document.addEventListener('error', ({ target }) => target instanceof HTMLImageElement && explain(target), true);
  for (const image of document.images) if (image.complete && image.naturalWidth === 0) explain(image);
}

if (document.querySelector('[data-live]')) {
  keepLive();
  listenForActions();
  searchWhileTyping();
  explainMissingImages();
}
