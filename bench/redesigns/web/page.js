// The behaviour of every generated page: custom widgets, tabs, menus, overlays and forms that fetch their result.
const hiddenFieldOf = (widget) => widget.parentElement.querySelector('input[type=hidden]');

function setValue(widget, value) {
  hiddenFieldOf(widget).value = value;
  hiddenFieldOf(widget).dispatchEvent(new Event('input', { bubbles: true }));
}

function toggle(opener) {
  const popup = opener.nextElementSibling;
  popup.hidden = !popup.hidden;
  opener.setAttribute('aria-expanded', !popup.hidden);
}

const CLICKS = {
  '[aria-expanded]': toggle,
  '[role=option]': (option) => {
    const box = option.parentElement.previousElementSibling;
    box.textContent = option.textContent;
    toggle(box);
    setValue(box, option.textContent);
  },
  '[role=switch]': (widget) => {
    const on = widget.getAttribute('aria-checked') === 'false';
    widget.setAttribute('aria-checked', on);
    setValue(widget, on ? 'on' : '');
  },
  '[role=tab]': (chosen) => {
    for (const tab of chosen.parentElement.children) {
      tab.setAttribute('aria-selected', tab === chosen);
      document.getElementById(tab.getAttribute('aria-controls')).hidden = tab !== chosen;
    }
  },
  ':has(+ button[hidden])': (widget, event) => {
    event.preventDefault();
    widget.nextElementSibling.click();
  },
  '[data-closes]': (button) => {
    sessionStorage.dismissed = true;
    button.closest('[data-overlay]').remove();
  },
};

document.addEventListener('click', (event) => {
  for (const [selector, handle] of Object.entries(CLICKS)) {
    const element = event.target.closest(selector);
    if (element) return handle(element, event);
  }
});

let latest;
async function showResult(form) {
  const mine = fetch(`${form.dataset.fetches}?${new URLSearchParams(new FormData(form))}`, {
    headers: { 'x-fragment': '1' },
  });
  latest = mine;
  const html = await (await mine).text();
  if (latest === mine) form.nextElementSibling.innerHTML = html;
}

document.addEventListener('input', ({ target }) => {
  if (target.isContentEditable) setValue(target, target.textContent);
  else if (target.form?.matches('[data-live]')) showResult(target.form);
});

document.addEventListener('submit', (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.fetches || (submitter && submitter.getAttribute('formaction') !== form.dataset.fetches)) return;
  event.preventDefault();
  showResult(form);
});

const overlay = document.querySelector('[data-overlay]');
if (sessionStorage.dismissed) overlay?.remove();
else overlay?.showModal?.();
