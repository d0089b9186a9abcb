// Keeps an output in its old shape when the page shows the same data in another format.
import { z } from 'zod';

export const Rewrite = z.union([
  z.strictObject({
    text: z
      .string()
      .regex(/\$\d/, 'Use a part of what the page shows, such as $1')
      .describe('A text with $1, $2 and so on for the groups of `pattern`.'),
  }),
  z.strictObject({
    date: z.string().describe('The format of the output, such as YYYY-MM-DD.'),
    from: z.string().describe('The format on the page, such as D MMMM YYYY.'),
  }),
  z.strictObject({ number: z.string().describe('1234.5 as the output would have it, such as £1,234.50.') }),
]);
export type Rewrite = z.infer<typeof Rewrite>;

/** Exported scripts copy this function and the next, so they use nothing outside themselves. */
export function withGroups(template: string, groups: (string | undefined)[]): string {
  return template.replace(/\$([$\d])/g, (_, key: string) => (key === '$' ? '$' : (groups[Number(key)] ?? '')));
}

/** Nothing, where it would have to round or to guess where the minus goes. */
export function writeNumber(value: number, example: string): string | undefined {
  const [, before = '', group = '', point = '', decimals = '', after = ''] =
    /^(\D*)1(\D?)234(?:(\D)(50*))?(\D*)$/.exec(example) ?? [];
  const fixed = value.toFixed(decimals.length);
  if (!example.includes('234') || Number(fixed) !== value || (value < 0 && before !== '')) return undefined;
  const [whole = '', fraction = ''] = fixed.split('.');
  return before + whole.replace(/\B(?=(\d{3})+$)/g, group) + point + fraction + after;
}
