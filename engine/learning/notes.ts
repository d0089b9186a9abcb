// Changes to the words that later agents will follow: the strategy and the pitfalls.
import { z } from 'zod';
import { UsageError } from '../errors.js';
import { reviewSafety } from '../skill/review.js';
import type { Skill } from '../skill/skill.js';

export const Edit = z.strictObject({
  old: z.string().optional().describe('Text that occurs once in the strategy. Leave it out to add `new` at the end.'),
  new: z.string().max(1200),
});
export type Edit = z.infer<typeof Edit>;

/** The strategy is in every prompt, so it has to stay a note. */
const MAX_STRATEGY_LENGTH = 6000;
const MAX_PITFALLS = 20;

export function editStrategy(strategy: string, edits: Edit[]): string {
  const edited = edits.reduce((text, edit) => {
    if (!edit.old) return `${text.trimEnd()}\n${edit.new}`.trimStart();
    const parts = text.split(edit.old);
    if (parts.length !== 2)
      throw new UsageError(`"${edit.old}" occurs ${parts.length - 1} times in the strategy, not once.`);
    return parts.join(edit.new);
  }, strategy);
  if (edited.length > Math.max(MAX_STRATEGY_LENGTH, strategy.length)) {
    throw new UsageError(`The strategy would be longer than ${MAX_STRATEGY_LENGTH} characters. Replace something.`);
  }
  return edited.trim() === '' || edited.endsWith('\n') ? edited : `${edited}\n`;
}

export function withNotes(
  skill: Skill,
  { strategy = skill.strategy, pitfalls = [] }: { strategy?: string; pitfalls?: string[] },
): Skill {
  const all = [...new Set([...skill.playbook.pitfalls, ...pitfalls.map((line) => line.replace(/\s+/g, ' ').trim())])];
  return { ...skill, strategy, playbook: { ...skill.playbook, pitfalls: all.filter(Boolean).slice(-MAX_PITFALLS) } };
}

/** What is wrong with the new notes: they copy a page, name another site, try to redirect an agent or hold a credential. */
export function faultsOfNotes(before: Skill, after: Skill, pageTexts: string[]): string[] {
  const standing = reviewSafety(before, before).map(({ message }) => message);
  return reviewSafety(before, after, { pageTexts })
    .map(({ message }) => message)
    .filter((message) => !standing.includes(message));
}
