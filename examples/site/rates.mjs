// What the example courier charges, and where its parcels are.

const PENCE_PER_KILO = { Amsterdam: 210, Berlin: 240, Dublin: 160, Lisbon: 310, Oslo: 380, Paris: 190 };
const BASE_PENCE = 650;
const SIGNATURE_PENCE = 250;
const FUEL_SHARE = 0.08;
const MAX_KILOS = 30;

export const DESTINATIONS = Object.keys(PENCE_PER_KILO);

export const PARCELS = {
  LP204871: { status: 'Out for delivery', depot: 'Lisbon, Alcântara' },
  LP204902: { status: 'In transit', depot: 'Rotterdam hub' },
  LP205113: { status: 'Delivered', depot: 'Dublin, Docklands' },
};

const pounds = (pence) => `£${(pence / 100).toFixed(2)}`;

/** The price of one parcel, or `{ error }` in words for the customer. */
export function quote({ destination, weight, signature }) {
  const kilos = Number(weight);
  if (!DESTINATIONS.includes(destination)) return { error: 'Choose a destination.' };
  if (!(kilos > 0 && kilos <= MAX_KILOS)) return { error: `Enter a weight of up to ${MAX_KILOS} kg.` };
  const carriage = BASE_PENCE + Math.round(kilos * PENCE_PER_KILO[destination]);
  const fuel = Math.round(carriage * FUEL_SHARE);
  const extras = signature ? SIGNATURE_PENCE : 0;
  return {
    carriage: pounds(carriage),
    fuel: pounds(fuel),
    extras: pounds(extras),
    total: pounds(carriage + fuel + extras),
  };
}
