const depots = ['Leeds', 'Derby', 'Bath', 'York'];
const vans = Array.from({ length: 44 }, (_, i) => ({
  id: 'V-' + (110 + i),
  home: depots[i % 4],
  at: depots[Math.floor(i / 2) % 4],
  state: ['Ready', 'In repair', 'Booked'][i % 3],
  km: 10000 + ((i * 7919 + 30011) % 80000),
}));
