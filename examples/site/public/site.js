// Each form asks the site's API, and shows the reply in the section that it names.
for (const form of document.querySelectorAll('form[data-shows]')) {
  const section = document.getElementById(form.dataset.shows);
  form.addEventListener('reset', () => {
    section.hidden = true;
  });
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const values = new URLSearchParams(new FormData(form));
    const response = await (form.method === 'post'
      ? fetch(form.action, { method: 'POST', body: values })
      : fetch(`${form.action}?${values}`));
    const reply = await response.json();
    form.querySelector('[role=alert]').textContent = reply.error ?? '';
    for (const cell of section.querySelectorAll('[data-field]')) cell.textContent = reply[cell.dataset.field] ?? '';
    section.hidden = !response.ok;
  });
}

const consent = document.getElementById('consent');
if (consent && !localStorage.getItem('consent')) {
  consent.addEventListener('close', () => localStorage.setItem('consent', consent.returnValue));
  consent.showModal();
}
