// A flow of two pages, with two fields that take the same kind of value, and a custom dropdown.
import { button, fact, figure, money, screen, select, text } from './parts.mjs';

const single = ({ from, to, cabin }) => (18 + (figure(from, to) % 9000) / 100) * (cabin === 'First' ? 1.6 : 1);

export const rail = () => ({
  name: 'rail',
  brand: 'Meridian Rail',
  samples: [
    { from: 'York', to: 'Penzance', travellers: '3', cabin: 'First' },
    { from: 'Carlisle', to: 'Norwich', travellers: '2', cabin: 'First' },
    { from: 'Bath', to: 'Inverness', travellers: '5', cabin: 'First' },
  ],
  screens: [
    screen('journey', '/journey', 'Plan a journey | Find a fare; Reise planen; Planear un viaje', {
      fields: [
        text('from', 'From | Leaving from | Origin | Departure station; Von; Origen', {
          twins: [
            'Avoid station; Bahnhof meiden; Evitar estación',
            'Collect tickets from; Fahrkarten abholen in; Recoger billetes en',
          ],
        }),
        text('to', 'To | Going to | Destination | Arrival station; Nach; Destino', {
          twins: ['Via; Über; Pasando por', 'Post tickets to; Fahrkarten senden an; Enviar billetes a'],
        }),
      ],
      buttons: [
        button('continue', 'Continue | Next | Next step | Choose passengers; Weiter; Continuar', 'party', {
          twins: [
            'Continue to season tickets; Weiter zu Zeitkarten; Ir a los abonos',
            '!Save journey; Reise speichern; Guardar viaje',
          ],
        }),
      ],
    }),
    screen('party', '/journey/party', 'Who is travelling? | Passengers; Wer reist?; ¿Quién viaja?', {
      fields: [
        text('travellers', 'Adults | Adult passengers | Number of adults | Travellers aged 16+; Erwachsene; Adultos', {
          twins: ['Children; Kinder; Niños', 'Adult bicycles; Fahrräder; Bicicletas'],
        }),
        select(
          'cabin',
          'Class | Travel class | Ticket class | Carriage type; Klasse; Clase',
          ['Standard', 'First', 'Sleeper'],
          {
            widget: 'listbox',
            recordedAsClicks: true,
            twins: ['Lounge pass; Loungezugang; Acceso a la sala', 'Loyalty tier; Bonusstatus; Nivel de fidelidad'],
          },
        ),
      ],
      buttons: [
        button('show-fare', 'Show fare | See price | Find tickets | Get my fare; Preis anzeigen; Ver tarifa', 'fare', {
          twins: [
            'Show coach fare; Buspreis anzeigen; Ver tarifa de autobús',
            '!Set fare alert; Preisalarm setzen; Crear alerta',
          ],
        }),
      ],
    }),
    screen('fare', '/journey/fare', 'Your fare | Ticket price; Ihr Fahrpreis; Su tarifa', {
      facts: [
        fact('route', 'Journey | Route; Strecke; Trayecto', ({ from, to }) => `${from} – ${to}`),
        fact('each', 'Per person | Each; Pro Person; Por persona', (values) => money(single(values))),
        fact(
          'fare',
          'Total fare | Total price | To pay | Fare for everyone; Gesamtpreis; Precio total',
          (values) => money(single(values) * values.travellers),
          {
            result: true,
            twins: [
              'Total cost by car; Kosten mit dem Auto; Coste en coche',
              'Your travel credit; Ihr Guthaben; Su saldo',
            ],
          },
        ),
      ],
    }),
  ],
});
