// The example site's quote page: a short form whose result is fetched into the same page.
import { DESTINATIONS, quote } from '../../../examples/site/rates.mjs';
import { button, checkbox, fact, screen, select, text } from './parts.mjs';

const priced = (line) => (values) => quote(values)[line] ?? '–';

export const parcel = () => ({
  name: 'parcel',
  brand: 'Larkspur Parcel',
  samples: [
    { destination: 'Lisbon', weight: '2.5', signature: 'on' },
    { destination: 'Oslo', weight: '11', signature: 'on' },
    { destination: 'Dublin', weight: '0.8', signature: 'on' },
  ],
  screens: [
    screen('form', '/send', 'Send a parcel | Ship a package | Parcel prices; Paket versenden; Enviar un paquete', {
      fields: [
        select('destination', 'Destination | Deliver to | Ship to | Destination city; Zielort; Destino', DESTINATIONS, {
          twins: ['Collect from; Abholort; Recoger en', 'Return destination; Rücksendeort; Destino de devolución'],
        }),
        text(
          'weight',
          'Weight (kg) | Parcel weight (kg) | Weight in kilograms | How heavy is it?; Gewicht (kg); Peso (kg)',
          {
            twins: [
              'Length (cm); Länge (cm); Largo (cm)',
              'Pallet weight limit (kg); Palettenlast (kg); Carga del palé (kg)',
            ],
          },
        ),
        checkbox(
          'signature',
          'Signature on delivery | Require a signature | Signed for; Mit Unterschrift; Firma en la entrega',
          {
            twins: [
              'Cash on delivery; Nachnahme; Contra reembolso',
              'Photo on delivery; Mit Zustellfoto; Foto en la entrega',
            ],
          },
        ),
      ],
      buttons: [
        button(
          'get-quote',
          'Get quote | Calculate price | See my price | Get a quote; Preis berechnen; Calcular precio',
          'quote',
          {
            twins: [
              'Get pallet quote; Palettenpreis berechnen; Calcular precio de palé',
              '!Email me a quote; Angebot per E-Mail; Enviar por correo',
            ],
          },
        ),
        button('clear', 'Clear | Start over; Leeren; Borrar', undefined, { stray: true }),
      ],
    }),
    screen('quote', '/quote', 'Your quote | Price summary; Ihr Angebot; Su presupuesto', {
      inline: true,
      facts: [
        fact('carriage', 'Carriage | Shipping; Fracht; Transporte', priced('carriage')),
        fact('fuel', 'Fuel surcharge | Fuel; Treibstoffzuschlag; Recargo de combustible', priced('fuel')),
        fact('extras', 'Extras | Add-ons; Zusatzleistungen; Suplementos', priced('extras')),
        fact('total', 'Total | Total to pay | Amount due | You pay; Gesamtbetrag; Importe total', priced('total'), {
          result: true,
          twins: [
            'Total of your last order; Letzte Bestellung; Su último pedido',
            'Typical price elsewhere; Üblicher Preis anderswo; Precio en otros sitios',
          ],
        }),
      ],
    }),
  ],
});
