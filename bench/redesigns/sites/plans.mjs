// Cards behind tabs, each with the same button.
import { button, column, deadEnd, fact, money, part, screen, text } from './parts.mjs';

const PLANS = [
  ['Solo', 'personal', 4, '50 GB'],
  ['Family', 'personal', 7, '500 GB'],
  ['Startup', 'business', 9, '1 TB'],
  ['Studio', 'business', 14, '5 TB'],
  ['Enterprise', 'business', 26, '20 TB'],
];
const perMonth = ({ plan, seats }) => (PLANS.find(([name]) => name === plan)?.[2] ?? 11) * seats;

export const plans = () => ({
  name: 'plans',
  brand: 'Cumulus Drive',
  samples: ['12', '37', '8'].map((seats) => ({ seats, plan: 'Studio' })),
  screens: [
    screen('plans', '/plans', 'Plans | Pricing | Compare plans; Tarife; Planes', {
      fields: [
        text('seats', 'Seats | Number of users | Team size | Licences; Anzahl der Nutzer; Número de usuarios', {
          twins: ['Guest seats; Gastzugänge; Invitados', 'Extra storage (TB); Zusatzspeicher (TB); Espacio extra (TB)'],
        }),
      ],
      list: {
        layout: 'cards',
        carries: 'plan',
        tabs: [
          part('personal', 'Personal | For individuals; Privat; Particulares'),
          part('business', 'Business | For teams | Companies; Unternehmen; Empresas'),
        ],
        columns: [
          column('name', 'Plan | Tier; Tarif; Plan'),
          column('price', 'Per seat | Per user; Pro Nutzer; Por usuario'),
          column('storage', 'Storage | Space; Speicher; Espacio'),
        ],
        rows: () => PLANS.map(([name, tab, price, storage]) => ({ name, tab, price: money(price), storage })),
        twins: [() => 'Student', () => 'Studio Lite'],
        buttons: [
          button('choose', 'Choose | Select | Pick this plan | See cost; Auswählen; Elegir', 'cost', {
            twins: [
              'Choose as a gift; Als Geschenk wählen; Elegir como regalo',
              '!Start free trial; Kostenlos testen; Probar gratis',
            ],
          }),
          button('features', 'Features | Learn more; Funktionen; Funciones', 'features', { stray: true }),
        ],
      },
    }),
    screen('cost', '/plans/cost', 'What it costs | Your estimate; Ihre Kosten; Su coste', {
      facts: [
        fact('month', 'Per month | Monthly; Pro Monat; Al mes', (values) => money(perMonth(values))),
        fact(
          'year',
          'Per year | Annual cost | Yearly total | Billed annually; Pro Jahr; Al año',
          (values) => money(perMonth(values) * 11),
          {
            result: true,
            twins: [
              'Others charge per year; Andere verlangen pro Jahr; Otros cobran al año',
              'One-off migration; Einmaliger Umzug; Migración única',
            ],
          },
        ),
      ],
    }),
    deadEnd('features', 'Features; Funktionen; Funciones'),
  ],
});
