const HEADERS = ['Item', 'Stock', 'Price'];
const WIDTHS = [160, 100, 100];
const ROWS = [
  ['Bolts', '40', '3'],
  ['Hinges', '25', '7'],
  ['Padlocks', '12', '9'],
  ['Washers', '85', '1'],
  ['Brackets', '31', '5'],
];
