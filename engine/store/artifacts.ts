import { createHash } from 'node:crypto';
import { extname } from 'node:path';
import type { Bucket } from './buckets.js';
import type { ArtifactRef } from './records.js';
import type { Database } from './tables.js';

const MEDIA_TYPES: Record<string, string> = {
  '.jpg': 'image/jpeg',
  '.png': 'image/png',
  '.json': 'application/json',
  '.har': 'application/json',
  '.md': 'text/markdown; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
};
const PLAIN_SEGMENT = /^\w[\w.-]{0,99}$/;
const PRUNE_BATCH = 50;

export function mediaTypeOf(ref: ArtifactRef): string {
  return MEDIA_TYPES[extname(ref)] ?? 'application/octet-stream';
}

export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 20);
}

/** Any name gives a key that is safe as a path and in an address, and different names give different keys. */
function keyFor(name: string): ArtifactRef {
  const ending = (segment: string) => /\.\w{1,8}$/.exec(segment)?.[0] ?? '';
  return name
    .split('/')
    .map((segment) => (PLAIN_SEGMENT.test(segment) ? segment : digestOf(segment) + ending(segment)))
    .join('/');
}

/** Screenshots, traces and large values. The database lists them, so that retention never has to list a bucket. */
export class Artifacts {
  constructor(
    private readonly db: Database,
    private readonly bucket: Bucket,
  ) {}

  /** Writing a name again replaces its content, so a retried activity leaves one file. */
  async put(name: string, content: Uint8Array | string): Promise<ArtifactRef> {
    const row = { key: keyFor(name), started_at: Date.now() };
    await this.db
      .insertInto('artifacts')
      .values(row)
      .onConflict((conflict) => conflict.column('key').doUpdateSet(row))
      .execute();
    await this.bucket.put(row.key, typeof content === 'string' ? Buffer.from(content) : content, mediaTypeOf(row.key));
    return row.key;
  }

  /** Nothing, for a file that has expired or a reference that `put` cannot have made. */
  async get(ref: ArtifactRef): Promise<Uint8Array | undefined> {
    return ref === keyFor(ref) ? this.bucket.get(ref) : undefined;
  }

  putJson(name: string, value: unknown): Promise<ArtifactRef> {
    return this.put(name, JSON.stringify(value));
  }

  async getJson<T>(ref: ArtifactRef): Promise<T> {
    const bytes = await this.get(ref);
    if (!bytes) throw new Error(`The artifact ${ref} is not in ${this.bucket.location}. It may have expired.`);
    return JSON.parse(new TextDecoder().decode(bytes));
  }

  async delete(ref: ArtifactRef): Promise<void> {
    if (ref !== keyFor(ref)) return;
    await this.bucket.delete(ref);
    await this.db.deleteFrom('artifacts').where('key', '=', ref).execute();
  }

  /** A run's files go at `runsBefore`. Others may belong to a fix that is still in review, and go at `othersBefore`. */
  async prune(runsBefore: number, othersBefore: number): Promise<number> {
    const expired = this.db
      .selectFrom('artifacts')
      .select('key')
      .where('started_at', '<', Math.max(runsBefore, othersBefore))
      .where((row) =>
        row.or([
          row.and([row('key', 'like', 'runs/%'), row('started_at', '<', runsBefore)]),
          row('started_at', '<', othersBefore),
        ]),
      )
      .limit(PRUNE_BATCH);
    for (let removed = 0; ; ) {
      const keys = (await expired.execute()).map(({ key }) => key);
      if (keys.length === 0) return removed;
      await Promise.all(keys.map((key) => this.bucket.delete(key)));
      await this.db.deleteFrom('artifacts').where('key', 'in', keys).execute();
      removed += keys.length;
    }
  }
}
