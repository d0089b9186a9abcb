// The back office's records and its looks. A seed decides all of them.
import { randomFrom } from '../../redesigns/random.mjs';

const FIRMS = ['Alder', 'Birch', 'Cedar', 'Dune', 'Ember', 'Fjord', 'Granite', 'Heath', 'Inlet', 'Juniper', 'Kelp'];
const TRADES = ['Foods', 'Metals', 'Print', 'Marine', 'Textiles'];
export const CITIES = ['Aarhus', 'Bergen', 'Cork', 'Dundee', 'Essen', 'Faro', 'Ghent', 'Hull'];
const PARTS = ['Hinge', 'Bolt', 'Washer', 'Bracket', 'Gasket', 'Rivet'];
const TOPICS = ['Spring prices', 'Audit notes', 'Packing list', 'Holiday rota', 'Tender reply'];
const STATUSES = ['Packed', 'Shipped', 'Delivered', 'On hold', 'Returned'];

export function dataFor(seed) {
  const { below, pick, shuffled, chance } = randomFrom('office', String(seed));
  const numbers = (count) => shuffled(Array.from({ length: 900 }, (_, index) => 100 + index)).slice(0, count);
  const desks = shuffled(['North', 'South', 'East', 'West']).map((name, id) => ({
    id,
    name: `${name} desk`,
    phone: `555-01${id}${below(10)}`,
  }));
  // Each firm has a namesake, so a name must be matched whole.
  const names = shuffled(FIRMS)
    .slice(0, 3)
    .map((firm) => `${firm} ${pick(TRADES)}`)
    .flatMap((name) => [name, `${name} Holdings`]);
  const customers = shuffled(names).map((name, id) => ({
    id,
    name,
    desk: desks[id % desks.length],
    billing: pick(CITIES),
    shipping: pick(CITIES),
  }));
  return {
    desks,
    customers,
    orders: numbers(5).map((number, index) => ({
      id: `SO-${number}`,
      status: STATUSES[(index + seed) % 5],
      customer: customers[index],
      parcel: `PK${10000 + below(89999)}`,
    })),
    parts: shuffled(PARTS).map((name, index) => ({ name, stock: 10 * below(50) + index, bin: `B${below(40)}` })),
    invoices: numbers(9 + below(6)).map((number) => ({
      id: `INV-${number}`,
      customer: pick(customers).name,
      amount: `€${20 + below(900)}.00`,
      paid: false,
    })),
    drafts: shuffled(TOPICS).map((title, id) => ({ id, title })),
    depots: numbers(4).map((number, index) => ({
      postcode: `${number}0`,
      city: CITIES[(index + seed) % CITIES.length],
    })),
    look: {
      // Taken in turn, so that any two neighbouring seeds show both sides of each.
      cards: seed % 2 === 0,
      popup: seed % 2 === 1,
      sidebar: chance(0.5),
      reversed: chance(0.5),
      hue: below(360),
      pageSize: 3 + below(3),
      delayMs: 400 + below(600),
      brand: pick(['Harbour Supply', 'Quayside Trading', 'Northgate Stores']),
      greeting: pick(['Welcome back.', 'Here is where things stand.', 'Good to see you.']),
      payLabel: pick(['Pay now', 'Pay this invoice', 'Make payment']),
      sendLabel: pick(['Send', 'Send message', 'Send it']),
      nextLabel: pick(['Next', 'Older', 'More invoices']),
    },
  };
}
