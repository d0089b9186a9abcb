// A search that is sent with Enter. The result is one cell of the row that the input names.
import { button, column, figure, screen, select, text } from './parts.mjs';

function row(name, depot) {
  const count = (what) => String(20 + (figure(name, depot, what) % 880));
  return {
    name,
    available: count('available'),
    reserved: count('reserved'),
    shelf: `Aisle ${1 + (figure(name) % 14)}`,
  };
}

export const stock = () => ({
  name: 'stock',
  brand: 'Stockroom',
  samples: [
    { depot: 'Swindon', code: 'BRK-2041' },
    { depot: 'Glasgow', code: 'HNG-7730' },
    { depot: 'Cardiff', code: 'VLV-0918' },
  ],
  screens: [
    screen(
      'search',
      '/stock',
      'Stock lookup | Inventory | Check availability; Bestandsabfrage; Consulta de existencias',
      {
        fields: [
          select(
            'depot',
            'Warehouse | Depot | Stock location | Site; Lager; Almacén',
            ['Cardiff', 'Glasgow', 'Swindon'],
            {
              twins: [
                'Sales office; Vertriebsbüro; Oficina de ventas',
                'Supplier town; Lieferantenort; Ciudad del proveedor',
              ],
            },
          ),
          text(
            'code',
            'Product code | SKU | Item number | Product code or barcode; Artikelnummer; Código de producto',
            {
              twins: [
                'Supplier code; Lieferantennummer; Código de proveedor',
                'Voucher code; Gutscheincode; Código de descuento',
              ],
            },
          ),
        ],
        buttons: [button('look-up', 'Look up | Search | Find; Suchen; Buscar', 'levels', { byEnter: true })],
      },
    ),
    screen('levels', '/stock/levels', 'Stock levels | Matches and alternatives; Bestände; Existencias', {
      inline: true,
      list: {
        layout: 'table',
        carries: 'code',
        columns: [
          column('name', 'Product | Item | SKU; Artikel; Producto'),
          column('shelf', 'Shelf | Bin; Regal; Estante'),
          column('available', 'In stock | Available | On hand | Units in stock; Auf Lager; Disponible', {
            result: true,
            twins: [
              'Stock on order; Bestellt; Pedido al proveedor',
              'Minimum stock; Mindestbestand; Existencias mínimas',
            ],
          }),
          column('reserved', 'Reserved | Allocated; Reserviert; Reservado'),
        ],
        rows: ({ code, depot }) => [code, 'FIX-1100', 'KIT-5512'].map((name) => row(name, depot)),
        twins: [(code) => `${code}7`, (code) => code.replace(/\d$/, (digit) => (Number(digit) + 1) % 10)],
        buttons: [],
      },
    }),
  ],
});
