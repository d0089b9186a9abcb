import { randomUUID } from 'node:crypto';
import type { Caps, Spend } from '../../store/spend.js';

/** A spending cap or the stop switch refused a call. */
export class SpendRefused extends Error {
  override readonly name = 'SpendRefused';
}

export interface Ledger {
  /** Sets aside the most that a call can cost, and returns the function that records what it did cost. */
  reserve(usd: number): Promise<(actualUsd: number) => Promise<void>>;
}

/** Charges each call to one heal or learning loop. */
export function ledgerFor(spend: Spend, payer: { skill: string; job: string }, caps: Caps): Ledger {
  return {
    async reserve(usd) {
      const id = randomUUID();
      const reservation = await spend.reserve({ id, ...payer, usd }, caps);
      if (!reservation.granted) throw new SpendRefused(reservation.reason);
      return (actualUsd) => spend.settle(id, actualUsd);
    },
  };
}
