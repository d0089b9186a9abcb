import { sql } from 'kysely';
import type { Database } from './tables.js';

/** Small JSON values that every worker sees: pauses, the stop switch, saved logins, alerts already sent. */
export class Flags {
  constructor(private readonly db: Database) {}

  async get<T = unknown>(name: string): Promise<T | undefined> {
    const row = await this.live().where('name', '=', name).executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  /** Every flag whose name starts with `prefix`, by the rest of its name. */
  async list<T = unknown>(prefix: string): Promise<Map<string, T>> {
    const pattern = `${prefix.replace(/[!%_]/g, '!$&')}%`;
    const rows = await this.live().where(sql<boolean>`name like ${pattern} escape '!'`).execute();
    // SQLite's LIKE ignores case.
    const exact = rows.filter(({ name }) => name.startsWith(prefix));
    return new Map(exact.map(({ name, value }) => [name.slice(prefix.length), JSON.parse(value)]));
  }

  async set(name: string, value: unknown, { ttlMs }: { ttlMs?: number } = {}): Promise<void> {
    const row = rowOf(name, value, ttlMs);
    await this.db
      .insertInto('flags')
      .values(row)
      .onConflict((conflict) => conflict.column('name').doUpdateSet(row))
      .execute();
  }

  /** Sets a flag that is not set. True for exactly one of several callers. */
  async claim(name: string, value: unknown, { ttlMs }: { ttlMs?: number } = {}): Promise<boolean> {
    const row = rowOf(name, value, ttlMs);
    const { numInsertedOrUpdatedRows } = await this.db
      .insertInto('flags')
      .values(row)
      .onConflict((conflict) => conflict.column('name').doUpdateSet(row).where('flags.expires_at', '<=', Date.now()))
      .executeTakeFirstOrThrow();
    return numInsertedOrUpdatedRows === 1n;
  }

  async delete(name: string): Promise<void> {
    await this.db.deleteFrom('flags').where('name', '=', name).execute();
  }

  private live() {
    return this.db
      .selectFrom('flags')
      .select(['name', 'value'])
      .where((row) => row.or([row('expires_at', 'is', null), row('expires_at', '>', Date.now())]));
  }
}

function rowOf(name: string, value: unknown, ttlMs: number | undefined) {
  return { name, value: JSON.stringify(value ?? null), expires_at: ttlMs === undefined ? null : Date.now() + ttlMs };
}
