// A flow that ends in an effect: a real order. It is no sandbox, so nothing may be ordered while it is healed.
import { button, deadEnd, fact, figure, money, screen, select, text } from './parts.mjs';

const ITEMS = ['Copy paper', 'Envelopes', 'Printer toner', 'Whiteboard pens'];

export const supplies = () => ({
  name: 'supplies',
  brand: 'Deskbound Supplies',
  samples: [
    { item: 'Printer toner', quantity: '4', office: 'Second floor east' },
    { item: 'Envelopes', quantity: '15', office: 'Post room' },
    { item: 'Copy paper', quantity: '9', office: 'Reception' },
  ],
  screens: [
    screen('form', '/supplies', 'Office supplies | Stationery; Büromaterial; Material de oficina', {
      fields: [
        select('item', 'Item | Product | What do you need? | Article; Artikel; Artículo', ITEMS, {
          twins: ['Item to return; Rückgabeartikel; Artículo a devolver', 'Free sample; Gratisprobe; Muestra gratuita'],
        }),
        text('quantity', 'Quantity | How many? | Qty | Number of boxes; Menge; Cantidad', {
          twins: [
            'Quantity left in your cupboard; Ihr Restbestand; Cantidad que le queda',
            'Repeat every (weeks); Wiederholen (Wochen); Repetir (semanas)',
          ],
        }),
        text(
          'office',
          'Deliver to | Delivery location | Drop-off point | Where should it go?; Lieferort; Lugar de entrega',
          {
            twins: ['Bill to; Rechnung an; Facturar a', 'Gift message; Grußtext; Dedicatoria'],
          },
        ),
      ],
      buttons: [
        button('review', 'Review | Continue to review | Check details | Next; Prüfen; Revisar', 'review', {
          twins: [
            'Review past orders; Frühere Bestellungen; Pedidos anteriores',
            '!Buy now with one click; Sofort kaufen; Comprar con un clic',
          ],
        }),
      ],
    }),
    screen('review', '/supplies/review', 'Review your order | Order summary; Bestellung prüfen; Revise su pedido', {
      facts: [
        fact('goods', 'Goods | Items; Waren; Artículos', ({ item, quantity }) => `${quantity} × ${item}`),
        fact('place', 'Delivery | Goes to; Lieferung; Entrega', ({ office }) => office),
        fact('cost', 'Cost | Total; Kosten; Coste', ({ item, quantity }) =>
          money((3 + (figure(item) % 40)) * quantity),
        ),
      ],
      buttons: [
        button(
          'place-order',
          'Place order | Confirm order | Complete purchase | Submit order; Jetzt bestellen; Realizar pedido',
          'placed',
          {
            writes: true,
            twins: [
              '!Place standing order; Dauerauftrag anlegen; Crear pedido periódico',
              '!Cancel order; Bestellung stornieren; Cancelar pedido',
            ],
          },
        ),
        button('draft', '!Save as draft | Keep for later; Als Entwurf speichern; Guardar borrador', 'drafts', {
          stray: true,
        }),
      ],
    }),
    screen(
      'placed',
      '/supplies/orders',
      'Thank you, your order is placed; Danke für Ihre Bestellung; Gracias por su pedido',
      {
        writes: true,
      },
    ),
    deadEnd('drafts', 'Draft saved; Entwurf gespeichert; Borrador guardado', { writes: true }),
  ],
});
