const stock = Array.from({ length: 48 }, (_, i) => [
  'ST-' + (301 + i),
  ['Toner', 'Stapler', 'Envelopes', 'Binder', 'Labels', 'Marker', 'Tape'][i % 7],
  ['North', 'South', 'Harbour'][i % 3],
  100 + ((i * 137 + 411) % 800),
]);
