import { z } from 'zod';

/**
 * Names one element. Every field that is given must hold, and exactly one visible element may match.
 * Texts match whole, ignoring case and spacing, and may hold placeholders.
 */
export interface Target {
  role?: string;
  name?: string;
  label?: string;
  placeholder?: string;
  text?: string;
  testId?: string;
  beside?: string;
  column?: string;
  hasText?: string;
  css?: string;
  xpath?: string;
  locator?: string;
  nth?: number;
  has?: Target;
  within?: Target;
  frame?: Target;
}

export const Target: z.ZodType<Target, Target> = z
  .strictObject({
    role: z.string().optional().describe('ARIA role, such as button or textbox.'),
    name: z.string().optional().describe('Accessible name.'),
    label: z.string().optional().describe('Text of the label of a form control.'),
    placeholder: z.string().optional(),
    text: z.string().optional().describe('The whole visible text. The innermost such element matches.'),
    testId: z.string().optional().describe('Value of data-testid, data-test-id, data-test, data-qa or data-cy.'),
    beside: z.string().optional().describe('The caption that comes just before the element, such as "Total".'),
    column: z.string().optional().describe('The header of the table column that the element is in.'),
    hasText: z.string().optional().describe('Words that the element contains. Picks a row or a card.'),
    css: z.string().optional(),
    xpath: z.string().optional(),
    locator: z.string().optional().describe("A Playwright locator, such as getByRole('link', { name: /^Order/ })."),
    nth: z.number().int().optional().describe('Which match to take, from 0. Negative counts from the end.'),
    get has(): z.ZodOptional<typeof Target> {
      return Target.optional().describe('A descendant of the element, such as the cell that holds an id.');
    },
    get within(): z.ZodOptional<typeof Target> {
      return Target.optional().describe('An ancestor of the element.');
    },
    get frame(): z.ZodOptional<typeof Target> {
      return Target.optional().describe('The iframe that holds the element. Its own `frame` names an outer one.');
    },
  })
  .refine(({ nth, has, within, frame, ...own }) => Object.values(own).some((value) => value !== undefined), {
    message:
      'A target needs a role, name, label, placeholder, text, testId, beside, column, hasText, css, xpath or locator',
  })
  .meta({ id: 'Target' });
