// Finds a list or a table again, as either, and keeps the keys that its rows had.

import { labelsShown } from '../anchors/likeness.js';
import {
  areNested,
  type Candidate,
  type Scene,
  targetOfCandidate,
  targetOfList,
  targetOfPart,
} from '../anchors/survey.js';
import { textLikeness } from '../anchors/words.js';
import type { FieldAnchor } from '../skill/anchors.js';
import type { Column, Field } from '../skill/field.js';
import { asShown, reformatted } from './field-reading.js';
import { type Ranked, rank } from './re-anchor.js';
import { LIMIT, SCORE } from './weights.js';

export interface Found {
  field: Field;
  place: Ranked;
}

type Row = Record<string, unknown>;

const isIn = (item: Candidate, part: Candidate): boolean =>
  part.frame === item.frame && part.ancestors.includes(item.id);

/** The innermost, if they are one place. Of several, the one whose caption is most like the key. */
function onePlace(holders: Candidate[], key: string): Candidate | undefined {
  const inner = holders.filter((holder) => !holders.some((other) => isIn(holder, other)));
  const said = (part: Candidate): number => textLikeness(key, labelsShown(part.fingerprint, 'read')[0] ?? '');
  const [best, second] = inner.sort((a, b) => said(b) - said(a));
  return best && (!second || said(best) > said(second)) ? best : undefined;
}

/** By the first row in which only one part holds the expected value. `items` are the parts of each row. */
async function findColumn(
  items: [Candidate, Candidate[]][],
  rows: Row[],
  key: string,
  column: Column,
): Promise<Column | undefined> {
  for (const way of [asShown, reformatted]) {
    for (const [place, [item, parts]] of items.entries()) {
      const expected = rows[place]?.[key];
      const part = onePlace(
        parts.filter((one) => way(one, column, expected)),
        key,
      );
      const target = part && (await targetOfPart(item, part));
      if (target) return { ...way(part, column, expected), target };
    }
  }
  return undefined;
}

async function findColumns(
  first: Candidate,
  texts: Candidate[],
  columns: Record<string, Column>,
  rows: Row[],
): Promise<Record<string, Column>> {
  const items = texts
    .filter(
      ({ frame, ancestors, fingerprint }) =>
        frame === first.frame && ancestors[0] === first.ancestors[0] && fingerprint.ordinal >= 0,
    )
    .slice(0, LIMIT.rowsCompared)
    .map((item): [Candidate, Candidate[]] => [item, texts.filter((part) => isIn(item, part))]);
  const entries = Object.entries(columns).map(async ([key, column]) => {
    const isSought = column.target && !column.read?.startsWith('@');
    return [key, (isSought && (await findColumn(items, rows, key, column))) || column];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** Rows or cards whose parts are named one by one, under the keys that the table's headers gave. */
async function asItems(
  scene: Scene,
  texts: Candidate[],
  { table: _, ...field }: Field,
  first: Candidate,
  rows: Row[],
): Promise<Field | undefined> {
  const columns = Object.keys(rows[0] ?? {}).map((key) => [key, { target: { column: key } }]);
  const each = await findColumns(first, texts, Object.fromEntries(columns), rows);
  const target = columns.length > 0 && (await targetOfList(scene, first));
  return target ? { ...field, target, each } : undefined;
}

export async function findList(
  scene: Scene,
  texts: Candidate[],
  field: Field,
  anchor: FieldAnchor,
  expected: unknown,
): Promise<Found[]> {
  const rows = Array.isArray(expected) ? expected : [];
  const [first] = rows;
  const values = typeof first === 'object' ? Object.values(first ?? {}) : [first];
  const showsFirst = ({ value }: Candidate): boolean =>
    first === undefined || values.some((text) => typeof text === 'string' && text !== '' && value.includes(text));
  const least = first === undefined ? SCORE.leastWithoutValue : SCORE.leastWithValue;
  const found: Found[] = [];
  const among = async (
    kind: (element: Candidate) => boolean,
    read: (element: Candidate) => Promise<Field | undefined>,
  ): Promise<void> => {
    const holders = texts.filter((element) => kind(element) && showsFirst(element));
    for (const place of rank(anchor, holders, 'read', least).slice(0, LIMIT.fieldPlaces)) {
      // The item itself may have lost to one of its parts.
      for (const element of holders.filter((holder) => areNested(holder, place.element))) {
        const reading = await read(element);
        if (reading) found.push({ field: reading, place });
      }
    }
  };
  const isFirstItem = ({ fingerprint }: Candidate): boolean => fingerprint.ordinal === 0;

  if (field.table) {
    await among(
      ({ fingerprint }) => /^(table|grid|treegrid)$/.test(fingerprint.role),
      async (table) => {
        const target = await targetOfCandidate(scene, table, 'read');
        return target && { ...field, target };
      },
    );
    const isWholeItem = (item: Candidate): boolean =>
      isFirstItem(item) && !texts.some((outer) => isFirstItem(outer) && isIn(outer, item));
    await among(isWholeItem, (item) => asItems(scene, texts, field, item, rows));
  } else {
    await among(isFirstItem, async (item) => {
      const target = await targetOfList(scene, item);
      const each = typeof field.each === 'object' ? await findColumns(item, texts, field.each, rows) : field.each;
      const own = each === true && !asShown(item, field, first) ? reformatted(item, field, first) : undefined;
      return target && { ...field, ...own, target, each };
    });
  }
  return found;
}
