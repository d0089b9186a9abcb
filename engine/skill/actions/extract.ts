import { z } from 'zod';
import { describeTarget, words } from '../describe-target.js';
import { Field } from '../field.js';
import { defineAction } from './action.js';

function describeField(name: string, { target, read, pattern, rewrite, each, table, next, empty }: Field): string {
  const columns = Object.entries(typeof each === 'object' ? each : {}).map(
    ([column, { target }]) => `${column} from ${target ? describeTarget(target) : 'the item'}`,
  );
  return words(
    `${name} from`,
    read === 'value' ? 'the value of' : read?.startsWith('@') && `the ${read.slice(1)} attribute of`,
    table ? 'the rows of' : each && 'each match of',
    describeTarget(target),
    columns.length > 0 && `(${columns.join(', ')})`,
    pattern && `(the part that matches \`${pattern}\`)`,
    rewrite && `(written as \`${Object.values(rewrite).join('` from `')}\`)`,
    next && `(paging with ${describeTarget(next)})`,
    empty && `(none when ${describeTarget(empty)} shows)`,
  );
}

/** It is passive although it may turn a list's pages: `tab.read` puts each of those clicks to the guards. */
export const extract = defineAction({
  name: 'extract',
  keys: { fields: z.record(z.string(), Field) },
  traits: ['passive', 'reads', 'playbookOnly'],
  onPage: ({ fields }, tab) => tab.read(fields),
  describe: ({ fields }) =>
    `Read ${Object.entries(fields)
      .map(([name, field]) => describeField(name, field))
      .join('; ')}`,
  export: ({ fields }, js) => [
    'await settle(page);',
    ...Object.entries(fields).map(([name, field]) => `${js.output(name)} = ${js.field(field)};`),
  ],
});
