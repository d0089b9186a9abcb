const items = [
  ['Banners', 'A', 4],
  ['Brochures', 'A', 500],
  ['Projector', 'B', 1],
  ['Lanyards', 'C', 250],
  ['Cables', 'B', 12],
  ['Mugs', 'D', 60],
];
