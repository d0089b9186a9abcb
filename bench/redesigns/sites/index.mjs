import { accounts } from './accounts.mjs';
import { mortgage } from './mortgage.mjs';
import { parcel } from './parcel.mjs';
import { plans } from './plans.mjs';
import { rail } from './rail.mjs';
import { stock } from './stock.mjs';
import { supplies } from './supplies.mjs';

const SITES = { parcel, mortgage, accounts, stock, rail, plans, supplies };

export const SITE_NAMES = Object.keys(SITES);

/** A fresh description of a site as it was recorded. The first of its samples holds the recorded values. */
export function originalSite(name) {
  return { ...SITES[name](), look: { labels: 'for', facts: 'dl', depth: 0 }, assumed: {} };
}
