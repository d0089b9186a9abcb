// Finds where each output field is in the site's own JSON reply.
import { valueAt } from '../skill/compare.js';
import type { Output } from '../skill/contract.js';
import { sameData } from '../skill/diff.js';
import type { FastRoute } from '../skill/playbook.js';

type Mapping = Extract<FastRoute, { kind: 'api' }>['output'];
type Reading = Mapping[string];
interface Pair {
  reply: unknown;
  shown: unknown;
}

const MAX_DEPTH = 6;

/** Of a list, only the first item is looked into: a later position would be a coincidence of these inputs. */
function pathsIn(value: unknown, path = '', depth = 0): string[] {
  if (value === null || typeof value !== 'object' || depth === MAX_DEPTH) return [path];
  const keys = Array.isArray(value) ? ['0'] : Object.keys(value).filter((key) => !key.includes('.'));
  return [
    path,
    ...keys.flatMap((key) => pathsIn(valueAt(value, key), path === '' ? key : `${path}.${key}`, depth + 1)),
  ];
}

/** The one path that gives what was shown every time. Two would mean that the runs cannot tell which is meant. */
function onlyPath<T>(pairs: Pair[], read: (pairs: Pair[]) => T | undefined): { path: string; how: T } | undefined {
  const paths = new Set(pairs.flatMap(({ reply }) => pathsIn(reply)));
  const found = [...paths].flatMap((path) => {
    const how = read(pairs.map(({ reply, shown }) => ({ reply: valueAt(reply, path), shown })));
    return how === undefined ? [] : [{ path, how }];
  });
  return found.length === 1 ? found[0] : undefined;
}

function asItIs(pairs: Pair[]): object | undefined {
  return pairs.every(({ reply, shown }) => reply !== undefined && sameData(reply, shown)) ? {} : undefined;
}

function asScalar(pairs: Pair[]): Omit<Reading, 'path'> | undefined {
  const [first] = pairs;
  if (!first || pairs.some(({ reply }) => !/^(string|number|boolean)$/.test(typeof reply) || reply === ''))
    return undefined;
  if (asItIs(pairs)) return {};
  if (pairs.every(({ reply, shown }) => typeof reply === 'string' && Number(reply) === shown))
    return { type: 'number' };
  if (typeof first.shown !== 'string' || !first.shown.includes(String(first.reply))) return undefined;
  const format = first.shown.replace(String(first.reply), '{{value}}');
  // Digits around the value, as in 12.00 for 12, would be wrong for the next value.
  const fits =
    !/\d/.test(format) && pairs.every(({ reply, shown }) => format.replace('{{value}}', () => String(reply)) === shown);
  return fits ? (format === '{{value}}' ? { type: 'string' } : { format }) : undefined;
}

function asList(pairs: Pair[]): Omit<Reading, 'path'> | undefined {
  const lists = pairs as { reply: unknown[]; shown: Output[] }[];
  if (lists.some(({ reply, shown }) => !Array.isArray(reply) || reply.length !== shown.length)) return undefined;
  if (asItIs(pairs)) return {};
  const items = lists.flatMap(({ reply, shown }) => shown.map((item, index) => ({ reply: reply[index], item })));
  if (typeof items[0]?.item !== 'object') return undefined;
  const each = Object.keys(items[0].item).map((key) => [
    key,
    onlyPath(
      items.map(({ reply, item }) => ({ reply, shown: item[key] })),
      asItIs,
    )?.path,
  ]);
  return each.every(([, path]) => path !== undefined) ? { each: Object.fromEntries(each) } : undefined;
}

/** Nothing, unless every field has its one place. */
export function replyPaths(runs: { reply: unknown; output: Output }[]): Mapping | undefined {
  const fields = Object.keys(runs[0]?.output ?? {}).map((name) => {
    const pairs = runs.map(({ reply, output }) => ({ reply, shown: output[name] }));
    const found = onlyPath(pairs, pairs.every(({ shown }) => Array.isArray(shown)) ? asList : asScalar);
    return [name, found && { path: found.path, ...found.how }] as const;
  });
  return fields.length > 0 && fields.every(([, reading]) => reading)
    ? (Object.fromEntries(fields) as Mapping)
    : undefined;
}
