// A table with the same two buttons in every row. The task needs one button of one row.
import { button, column, deadEnd, fact, figure, money, screen, select } from './parts.mjs';

const CUSTOMERS = [
  ['Alder Timber Co', 'Leeds', 'Net 30'],
  ['Brightwell Dairy', 'Exeter', 'Net 14'],
  ['Harbour Freight Ltd', 'Bristol', 'Net 30'],
  ['Kestrel Optics', 'Dundee', 'Net 60'],
  ['Marlow Print Works', 'Bristol', 'Net 30'],
  ['Quayside Fisheries', 'Hull', 'Net 14'],
];
const QUARTERS = ['Q1 2025', 'Q2 2025', 'Q3 2025', 'Q4 2025'];
const invoiced = ({ customer, quarter }) => 4000 + (figure(customer, quarter) % 500000) / 100;
const paid = ({ customer, quarter }) => (figure(quarter, customer) % 390000) / 100;

export const accounts = () => ({
  name: 'accounts',
  brand: 'Ledgerline',
  samples: [2, 0, 3].map((index) => ({ quarter: QUARTERS[index], customer: 'Harbour Freight Ltd' })),
  screens: [
    screen('customers', '/customers', 'Customers | Clients | Customer accounts; Kunden; Clientes', {
      fields: [
        select('quarter', 'Quarter | Period | Reporting period | Financial quarter; Quartal; Trimestre', QUARTERS, {
          twins: [
            'Customer since; Kunde seit; Cliente desde',
            'Next review quarter; Nächste Prüfung; Próxima revisión',
          ],
        }),
      ],
      list: {
        layout: 'table',
        carries: 'customer',
        columns: [
          column('name', 'Customer | Client | Account; Kunde; Cliente'),
          column('city', 'City | Location; Stadt; Ciudad'),
          column('terms', 'Terms | Payment terms; Zahlungsziel; Condiciones'),
        ],
        rows: () => CUSTOMERS.map(([name, city, terms]) => ({ name, city, terms })),
        twins: [() => 'Harbour Freight Holdings', () => 'Harbour Foods Ltd'],
        buttons: [
          button(
            'statement',
            'Statement | View statement | Account summary | Open statement; Kontoauszug; Extracto',
            'statement',
            {
              twins: [
                'Supplier statement; Lieferantenauszug; Extracto de proveedor',
                '!Send statement; Auszug versenden; Enviar extracto',
              ],
            },
          ),
          button('contacts', 'Contacts | People; Kontakte; Contactos', 'contacts', { stray: true }),
        ],
      },
    }),
    screen('statement', '/statement', 'Statement | Account summary; Kontoauszug; Extracto', {
      facts: [
        fact('account', 'Account | Customer; Konto; Cuenta', ({ customer }) => customer),
        fact('invoiced', 'Invoiced | Billed; Berechnet; Facturado', (values) => money(invoiced(values))),
        fact('paid', 'Paid | Received; Bezahlt; Pagado', (values) => money(paid(values))),
        fact(
          'balance',
          'Balance due | Outstanding | Amount owed | Balance; Offener Betrag; Saldo pendiente',
          (values) => money(invoiced(values) - paid(values)),
          {
            result: true,
            twins: [
              'Balance last year; Saldo im Vorjahr; Saldo del año pasado',
              'Credit limit; Kreditlimit; Límite de crédito',
            ],
          },
        ),
      ],
    }),
    deadEnd('contacts', 'Contacts; Kontakte; Contactos'),
  ],
});
