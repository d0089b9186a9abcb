const BANNER = { title: 'We use cookies', description: 'Choose which ones this shop may set.' };
const KINDS = [
  ['necessary', 'Necessary', 'These keep your basket.'],
  ['analytics', 'Analytics', 'These count visits.'],
  ['marketing', 'Marketing', 'These choose adverts.'],
];
function allow(categories) {
  window.allowed = KINDS.map(([value]) => value).filter((value) => categories.includes(value)).join(', ');
  document.getElementById('status').innerHTML = '<span>Cookies allowed: ' + allowed + '</span>';
}
