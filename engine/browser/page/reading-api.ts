// The calls that read values and lists.

import type { Fingerprint } from '../../skill/anchors.js';
import type { Field } from '../../skill/field.js';
import { fingerprint } from './fingerprint.js';
import { match } from './match.js';
import type { Raw } from './read.js';
import { readField } from './read.js';
import { isHeaderRow } from './surroundings.js';

export const readingApi = {
  readField(
    field: Field,
    withFingerprint: boolean,
  ): { count: number; raw: Raw; busy: boolean; fingerprint?: Fingerprint } {
    const found = match(field.target).filter((element) => !field.each || !isHeaderRow(element));
    const [first] = found;
    return {
      count: found.length,
      raw: readField(field, found),
      busy: !!first?.closest('[aria-busy="true"]'),
      fingerprint: first && withFingerprint ? fingerprint(first) : undefined,
    };
  },
};
