// Names the places that an extract step reads, and takes their anchors.

import { anchorOf } from '../anchors/anchoring.js';
import { sight, targetOfList, targetOfSighted } from '../anchors/survey.js';
import type { Glance } from '../anchors/witness.js';
import { wordsShown } from '../anchors/witness.js';
import { tryAsk } from '../browser/page-calls.js';
import { settle } from '../browser/settle.js';
import type { Session } from '../replay/session.js';
import type { Anchor, FieldAnchor } from '../skill/anchors.js';
import type { Field } from '../skill/field.js';
import { fillAll } from '../skill/placeholders.js';
import type { Step } from '../skill/playbook.js';
import type { CaptureOptions } from './capture.js';
import { findElement } from './recorded-element.js';

const FORMATTING = /^(b|strong|i|em|u|s|del|mark|sub|sup|code|pre|blockquote|h[1-6])$/;

/** A recorded output is a bare selector. Where that names a table or a list, the rows are what is wanted. */
async function asRows(session: Session, field: Field): Promise<Field> {
  const element = Object.keys(field).length === 1 && (await findElement(session, [field.target]));
  const rows = element && (await tryAsk(element.frame, 'rowsIn', element.id));
  if (!element || !rows) return field;
  if (rows.kind === 'table') return { ...field, table: true };
  const within = (await targetOfSighted(session, element, 'read')) ?? field.target;
  const items = { css: rows.css, within, ...(within.frame && { frame: within.frame }) };
  const [first] = await sight(session, fillAll(items, session));
  const isExact = (await tryAsk(element.frame, 'count', fillAll(items, session))) === rows.count;
  const target = isExact ? items : first && (await targetOfList(session, first));
  return target ? { target, each: true } : field;
}

export async function takeFields(
  session: Session,
  step: Step & { action: 'extract' },
  { opening, repairing, alternatives }: Pick<CaptureOptions, 'repairing' | 'alternatives'> & { opening?: Glance },
): Promise<{ step: Step; anchor: Anchor }> {
  await settle(session);
  const fields = { ...step.fields };
  const anchors: Record<string, FieldAnchor> = {};
  for (const [name, drafted] of Object.entries(fields)) {
    // Only a recording has alternatives. A field that an author wrote stands.
    const field = alternatives && !repairing ? await asRows(session, drafted) : drafted;
    fields[name] = field;
    const first = field.each ? { ...field.target, nth: 0 } : field.target;
    const element = await findElement(session, [first], { wait: !field.empty });
    if (!element) continue;
    const isNew = [...wordsShown(element.fingerprint.text)].some((word) => !opening?.words.has(word));
    anchors[name] = { ...(await anchorOf(session, element, 'read')), fresh: isNew };
    // Words that were there from the start show the task done only by the markup that they now have.
    const isFormatted = !isNew && FORMATTING.test(element.fingerprint.tag);
    const rename = field.target.css && !field.each && !repairing && !isFormatted;
    const target = rename ? await targetOfSighted(session, element, 'read') : undefined;
    const mayBeSeveral = target?.css && !target.css.startsWith('#') && field.target.nth === 0;
    if (target) fields[name] = { ...field, target: mayBeSeveral ? { nth: 0, ...target } : target };
  }
  return { step: { ...step, fields }, anchor: { fields: anchors } };
}
