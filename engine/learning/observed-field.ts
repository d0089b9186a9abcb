// An output field as an agent names it: by the id of an observed element, or by what the element is.
import { z } from 'zod';

const Match = z.strictObject({
  role: z.string().optional().describe('As in the tree: row, listitem, article, heading, link, cell and so on.'),
  column: z.string().optional().describe('The header of its table column.'),
  beside: z.string().optional().describe('The caption just before it, such as "Total".'),
  hasText: z.string().optional().describe('Words that it contains.'),
  css: z.string().optional().describe('Only when nothing else will do.'),
  nth: z.number().int().optional().describe('Which match, from 0. Negative counts from the end.'),
});

const reading = {
  read: z
    .string()
    .optional()
    .describe('text (the default), ownText (without its buttons), value, or @href and the like.'),
  pattern: z.string().optional().describe('A regular expression whose first group is kept.'),
  type: z.enum(['string', 'number', 'boolean']).optional(),
};

export const ObservedField = z.strictObject({
  id: z.string().optional().describe('The element to read. With `match`, the element to look inside.'),
  match: Match.optional().describe('Names the element by what it is. Texts may hold placeholders.'),
  ...reading,
  each: z
    .union([z.literal(true), z.record(z.string(), z.strictObject({ match: Match.optional(), ...reading }))])
    .optional()
    .describe('Reads every `match` as a list: true for texts, or the fields of each item, matched inside it.'),
  table: z.boolean().optional().describe('Reads the table `id` as objects keyed by its headers.'),
  next: z.string().optional().describe('The id of the control that shows the next page of the list.'),
  empty: z.string().optional().describe('What the page says when there is nothing to list, if you have seen it.'),
});
export type ObservedField = z.infer<typeof ObservedField>;
