const events = [
  ['Sprint planning', '2024-03-11T09:00', 'Atlas'],
  ['Budget review', '2024-03-14T15:00', 'Borealis'],
  ['Design critique', '2024-03-19T11:00', 'Cosmos'],
  ['Vendor call', '2024-03-21T14:00', 'Atlas'],
  ['Sprint planning', '2024-04-08T09:00', 'Atlas'],
  ['Stand-up', '2024-04-17T09:00', 'Atlas'],
  ['Hiring sync', '2024-04-17T10:00', 'Cosmos'],
  ['Budget preview', '2024-04-17T13:00', 'Borealis'],
  ['Budget review', '2024-04-17T15:00', 'Delta'],
  ['Retrospective', '2024-04-17T17:00', 'Cosmos'],
].map(([title, start, room]) => ({ title, start, room }));

function show(title, room) {
  document.querySelector('#details').textContent = title + ' is in room ' + room;
}
