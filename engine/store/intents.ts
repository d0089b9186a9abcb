import type { Intent } from './records.js';
import type { Database } from './tables.js';

/** The ledger that keeps an order from being placed twice. */
export class Intents {
  constructor(private readonly db: Database) {}

  /** True for exactly one caller, on any machine, and only once it is durable. Only that caller may act. */
  async claim({ runId, effect, stepId }: Omit<Intent, 'startedAt'>): Promise<boolean> {
    const { numInsertedOrUpdatedRows } = await this.db
      .insertInto('intents')
      .values({ run_id: runId, effect, step_id: stepId ?? null, started_at: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    return numInsertedOrUpdatedRows === 1n;
  }

  /** The effects that any attempt of this run may have started, oldest first. */
  async list(runId: string): Promise<Intent[]> {
    const rows = await this.db
      .selectFrom('intents')
      .selectAll()
      .where('run_id', '=', runId)
      .orderBy('started_at')
      .execute();
    return rows.map((row) => ({
      runId,
      effect: row.effect,
      stepId: row.step_id ?? undefined,
      startedAt: row.started_at,
    }));
  }
}
