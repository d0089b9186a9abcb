// What one kind of evidence says of a fix. Each text is a sentence for the person who reviews it.

export interface Comparison {
  /** It shows that the fix does something else. */
  refuted?: string;
  /** What would have to be seen before the fix could be called right. */
  lacking?: string;
  /** The experiment showed nothing at all, so only words speak for the fix. */
  isUnseen?: boolean;
  compared?: string[];
  notCompared?: string[];
}

export function merged(comparisons: Comparison[]): Comparison {
  return {
    refuted: comparisons.find(({ refuted }) => refuted)?.refuted,
    lacking: comparisons.find(({ lacking }) => lacking)?.lacking,
    compared: comparisons.flatMap(({ compared = [] }) => compared),
    notCompared: comparisons.flatMap(({ notCompared = [] }) => notCompared),
  };
}
