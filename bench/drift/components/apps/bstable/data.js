const invoices = Array.from({ length: 73 }, (_, i) => ({
  number: 'INV-' + (2001 + i),
  customer: ['Alder Mills', 'Birch Freight', 'Cedar Foods', 'Dune Optics', 'Elm Print'][i % 5],
  amount: 120 + ((i * 379) % 2300),
  order: 'PO-' + (7000 + ((i * 53) % 900)),
  issued: '2024-03-' + (10 + (i % 19)),
  due: '2024-04-' + (10 + (i % 19)),
}));
