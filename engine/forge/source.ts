/** Where commits are read from: the user's clone, or GitHub. */
export interface Source {
  defaultBranch(): Promise<string>;
  head(fresh: boolean): Promise<string>;
  resolve(ref: string): Promise<string | undefined>;
  /** The blob id of each plain file that may be part of the catalog, by path. */
  list(commit: string): Promise<Map<string, string>>;
  blobs(ids: string[]): Promise<Map<string, Uint8Array>>;
}

/** The top-level names that hold a catalog. */
export const CATALOG_ROOTS = ['belay.yaml', 'belay.yml', 'belay.json', 'skills', 'sites'];

/** Remembers a success, and tries again after a failure. */
export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make().catch((error) => {
      made = undefined;
      throw error;
    });
    return made;
  };
}
