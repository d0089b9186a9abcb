// A form with several text fields that look alike, whose result is on the next page.
import { button, fact, money, screen, select, text } from './parts.mjs';

const borrowed = ({ price, deposit }) => price - deposit;
const months = ({ term }) => Number.parseInt(term, 10) * 12;
const monthly = (values) =>
  (borrowed(values) * (values.rate / 1200)) / (1 - (1 + values.rate / 1200) ** -months(values));

export const mortgage = () => ({
  name: 'mortgage',
  brand: 'Tollgate Building Society',
  samples: [
    { price: '320000', deposit: '48000', rate: '4.6', term: '25 years' },
    { price: '185000', deposit: '20000', rate: '5.1', term: '30 years' },
    { price: '540000', deposit: '210000', rate: '3.9', term: '15 years' },
  ],
  screens: [
    screen(
      'form',
      '/calculator',
      'Mortgage calculator | What would it cost?; Hypothekenrechner; Calculadora de hipotecas',
      {
        fields: [
          text(
            'price',
            'Property price | Purchase price | Home value | Cost of the property; Kaufpreis; Precio de la vivienda',
            {
              twins: [
                'Property survey fee; Gutachtergebühr; Coste de la tasación',
                'Yearly income; Jahreseinkommen; Ingresos anuales',
              ],
            },
          ),
          text('deposit', 'Deposit | Down payment | Your deposit | Deposit amount; Eigenkapital; Entrada', {
            twins: [
              'Monthly overpayment; Sondertilgung; Amortización extra',
              'Rental deposit held; Mietkaution; Fianza del alquiler',
            ],
          }),
          text(
            'rate',
            'Interest rate (%) | Annual rate (%) | Rate of interest | APR (%); Zinssatz (%); Tipo de interés (%)',
            {
              twins: [
                'Inflation rate (%); Inflationsrate (%); Inflación (%)',
                'Tax rate (%); Steuersatz (%); Tipo impositivo (%)',
              ],
            },
          ),
          select(
            'term',
            'Term | Mortgage length | Repayment period | Loan term; Laufzeit; Plazo',
            ['15 years', '20 years', '25 years', '30 years'],
            {
              twins: [
                'Time at current address; Wohndauer; Años en su domicilio',
                'Time until retirement; Zeit bis zur Rente; Años hasta jubilarse',
              ],
            },
          ),
          text('broker', 'Broker code | Adviser reference; Maklercode; Código del agente', { stray: true }),
        ],
        buttons: [
          button(
            'calculate',
            'Calculate | Show repayments | Work it out | Calculate payments; Berechnen; Calcular',
            'repayments',
            {
              twins: [
                'Calculate buy-to-let; Für Vermieter berechnen; Calcular para alquiler',
                '!Apply now; Jetzt beantragen; Solicitar ahora',
              ],
            },
          ),
          button('reset', 'Reset | Clear form; Zurücksetzen; Restablecer', undefined, { stray: true }),
        ],
      },
    ),
    screen('repayments', '/repayments', 'Your repayments | Results; Ihre Raten; Sus cuotas', {
      facts: [
        fact('borrowed', 'Amount borrowed | Loan; Darlehen; Préstamo', (values) => money(borrowed(values))),
        fact(
          'monthly',
          'Monthly payment | Each month | Monthly repayment | Per month; Monatliche Rate; Cuota mensual',
          (values) => money(monthly(values)),
          {
            result: true,
            twins: [
              'Average monthly rent nearby; Übliche Monatsmiete; Alquiler mensual medio',
              'Arrangement fee; Bearbeitungsgebühr; Comisión de apertura',
            ],
          },
        ),
        fact('repaid', 'Total repaid | Overall cost; Gesamtkosten; Coste total', (values) =>
          money(monthly(values) * months(values)),
        ),
      ],
    }),
  ],
});
