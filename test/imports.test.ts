// Who may import whom. Imports point down, and each outside service has one folder that speaks to it.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parse } from '@babel/parser';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../engine/package-root.js';

/** The engine's folders, in the order of the pipeline. Each may import those before it. */
const ENGINE =
  'skill secrets store forge alerts browser anchors guards verbs replay verify inspect triage shortcuts repair import export learning eval'
    .split(' ')
    .map((folder) => `engine/${folder}/`);
const BASE = ['engine/errors', 'engine/package-root'];

/** The first row that a file falls under is its row. A folder may always import from itself. */
const MAY_IMPORT = {
  'interfaces/': ['worker/', 'schedules/', 'activities/', 'workflows/', 'engine/'],
  'worker/': ['schedules/', 'activities/', 'workflows/', 'engine/'],
  'schedules/': ['activities/', 'workflows/', 'engine/'],
  'activities/': ['workflows/', 'engine/'],
  // The learning policy is pure, so a workflow can run it.
  'workflows/': ['engine/learning/policy'],
  'engine/learning/policy': ['engine/learning/score'],
  'engine/learning/score': [],
  'engine/browser/page/': [],
  ...Object.fromEntries(ENGINE.map((folder, at) => [folder, [...BASE, ...ENGINE.slice(0, at)]])),
  'engine/skill/': [...BASE, 'engine/secrets/secrets'],
  'engine/': [],
};

const ONLY_IN = {
  playwright: ['engine/browser/', 'engine/replay/'],
  '@anthropic-ai/': ['engine/learning/'],
  '@octokit/': ['engine/forge/'],
  '@temporalio/': ['workflows/', 'activities/', 'worker/', 'schedules/', 'interfaces/'],
};

/** What a file loads when it runs. Types are free to cross. */
function importsOf(file) {
  const { program } = parse(readFileSync(packagePath(file), 'utf8'), {
    sourceType: 'module',
    plugins: ['typescript'],
    createImportExpressions: true,
  });
  const found = [];
  JSON.stringify(program, (_, node) => {
    const loads = /^(ImportDeclaration|ImportExpression|Export(Named|All)Declaration)$/.test(node?.type);
    if (loads && node.source?.value && (node.importKind ?? node.exportKind) !== 'type') found.push(node.source.value);
    return typeof node === 'bigint' ? undefined : node;
  });
  return found.map((name) => (name.startsWith('.') ? { path: posix.join(posix.dirname(file), name) } : { name }));
}

function breaches(file, imports) {
  const row = Object.keys(MAY_IMPORT).find((folder) => file.startsWith(folder));
  return imports
    .filter(({ path, name }) => {
      if (path) return ![row, ...MAY_IMPORT[row]].some((allowed) => path.startsWith(allowed));
      if (row === 'workflows/') return !/^@temporalio\/(workflow|common)$/.test(name);
      if (row === 'engine/skill/' && /^node:(https?|net|dgram|child_process)$/.test(name)) return true;
      const [, owners] = Object.entries(ONLY_IN).find(([prefix]) => name.startsWith(prefix)) ?? [];
      return owners && !owners.some((folder) => file.startsWith(folder));
    })
    .map(({ path, name }) => `${file} imports ${path ?? name}`);
}

const sources = ['interfaces', 'worker', 'schedules', 'activities', 'workflows', 'engine'].flatMap((folder) =>
  readdirSync(packagePath(folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => posix.join(folder, name)),
);

describe('the import rules', () => {
  it('hold for every source file', () => {
    expect(sources.flatMap(importsOf).length).toBeGreaterThan(sources.length);
    expect(sources.flatMap((file) => breaches(file, importsOf(file)))).toEqual([]);
  });

  it.each([
    ['engine/repair/x.ts', { name: 'playwright' }],
    ['engine/repair/x.ts', { path: 'engine/learning/model/model.js' }],
    ['engine/store/x.ts', { name: '@temporalio/client' }],
    ['workflows/x.ts', { path: 'activities/run/run.js' }],
    ['activities/x.ts', { path: 'interfaces/client/belay.js' }],
  ])('refuse that %s imports %j', (file, imported) => expect(breaches(file, [imported])).toHaveLength(1));
});
