const customers = ['Alder Foods', 'Birch Media', 'Cedar Labs', 'Dune Freight', 'Elm Studio', 'Fjord Marine', 'Grove Dental'];
const contacts = ['Ina Berg', 'Omar Cedar', 'Pia Fjord', 'Raul Soto', 'Suki Tan'];
const invoices = Array.from({ length: 67 }, (_, i) => ({
  id: 'INV-' + (3001 + i),
  customer: customers[(i * 3) % 7],
  contact: contacts[i % 5],
  total: 120 + ((i * 389 + 211) % 1733),
}));
