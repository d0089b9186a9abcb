import { type Database, exclusively } from './tables.js';

/** Limits how many workers do something at once. A dead worker's lease runs out, by the clocks of the others. */
export class Leases {
  constructor(private readonly db: Database) {}

  /** Takes one of a name's `slots`, or renews the one that `holder` has. It does not wait. */
  acquire(name: string, holder: string, { ttlMs, slots = 1 }: { ttlMs: number; slots?: number }): Promise<boolean> {
    return exclusively(this.db, `leases/${name}`, async (db) => {
      const now = Date.now();
      await db.deleteFrom('leases').where('name', '=', name).where('expires_at', '<=', now).execute();
      const held = await db.selectFrom('leases').select('holder').where('name', '=', name).execute();
      if (held.length >= slots && !held.some((lease) => lease.holder === holder)) return false;
      const expiry = { expires_at: now + ttlMs };
      await db
        .insertInto('leases')
        .values({ name, holder, ...expiry })
        .onConflict((conflict) => conflict.columns(['name', 'holder']).doUpdateSet(expiry))
        .execute();
      return true;
    });
  }

  async release(name: string, holder: string): Promise<void> {
    await this.db.deleteFrom('leases').where('name', '=', name).where('holder', '=', holder).execute();
  }

  async holders(name: string): Promise<string[]> {
    const live = this.db.selectFrom('leases').where('name', '=', name).where('expires_at', '>', Date.now());
    return (await live.select('holder').execute()).map(({ holder }) => holder);
  }
}
