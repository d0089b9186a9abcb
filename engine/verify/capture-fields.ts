// Names the places that an extract step reads, and takes their anchors.

import { anchorOf } from '../anchors/anchoring.js';
import { targetOfSighted } from '../anchors/survey.js';
import type { Glance } from '../anchors/witness.js';
import { wordsShown } from '../anchors/witness.js';
import { settle } from '../browser/settle.js';
import type { Session } from '../replay/session.js';
import type { Anchor, FieldAnchor } from '../skill/anchors.js';
import type { Playbook, Step } from '../skill/playbook.js';
import { findElement } from './recorded-element.js';

const FORMATTING = /^(b|strong|i|em|u|s|del|mark|sub|sup|code|pre|blockquote|h[1-6])$/;

export async function takeFields(
  session: Session,
  step: Step & { action: 'extract' },
  { opening, repairing }: { opening?: Glance; repairing?: Playbook },
): Promise<{ step: Step; anchor: Anchor }> {
  await settle(session);
  const fields = { ...step.fields };
  const anchors: Record<string, FieldAnchor> = {};
  for (const [name, field] of Object.entries(fields)) {
    const first = field.each ? { ...field.target, nth: 0 } : field.target;
    const element = await findElement(session, [first], { wait: !field.empty, timeout: step.timeout });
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
