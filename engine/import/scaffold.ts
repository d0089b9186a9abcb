// The files that set a repository up for Belay. What is already there is kept.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { SETTINGS_FILE, writeFiles } from '../skill/files.js';
import { schemaFiles } from '../skill/json-schemas.js';
import { SCHEMA_FOLDER } from '../skill/write.js';
import { asciiWords } from './naming.js';

export const WORKFLOW_FILE = '.github/workflows/belay.yml';

function settingsText(project: string): string {
  return `# yaml-language-server: $schema=${SCHEMA_FOLDER}/settings.json
# Keys, tokens and passwords never go here. They come from the environment.
version: 1
project: ${JSON.stringify(project)}

# With this and GITHUB_TOKEN, fixes arrive as pull requests. Without, as local branches.
# github:
#   repository: owner/name

# Caps on model spend, in dollars.
# spend:
#   perHeal: 2
#   perDay: 20
`;
}

function workflowText(variables: string[]): string {
  const lines = variables.map((name) => `          ${name}: \${{ secrets.${name} }}\n`).join('');
  const env = lines && `        env:\n${lines}`;
  return `# Needs belay-skills among the dependencies of package.json.
name: Belay
on:
  pull_request:
    paths: [belay.yaml, "skills/**", "sites/**"]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci
      - run: npx --no belay lint
      - run: npx --no playwright install --with-deps chromium
      # Each secret of a skill needs its BELAY_SECRET_<NAME> variable in both of these steps.
      - name: Prove changed steps whose contract is unchanged
        run: |
          base="origin/$GITHUB_BASE_REF"
          for file in $(git diff --name-only --diff-filter=M "$base" HEAD -- 'skills/*/playbook.yaml'); do
            folder=$(dirname "$file")
            git diff --quiet "$base" HEAD -- "$folder/contract.yaml" || continue
            [ -n "$(git diff -I '^verifiedAt:' "$base" HEAD -- "$file")" ] || continue
            npx --no belay prove "$(basename "$folder")" --ref HEAD
          done
${env}      - run: npx --no belay verify
${env}`;
}

/** The file with these lines added, or nothing if it has them all. */
async function withLines(root: string, path: string, lines: string[]): Promise<[string, string][]> {
  const text = existsSync(join(root, path)) ? await readFile(join(root, path), 'utf8') : '';
  const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '');
  const present = new Set(text.split('\n').map(bare));
  const missing = lines.filter((line) => !present.has(bare(line)));
  return missing.length === 0 ? [] : [[path, `${text.replace(/(?<=[^\n])$/, '\n')}${missing.join('\n')}\n`]];
}

/** Editors find the schemas through a comment at the top of each file. They match the installed Belay, so git ignores them. */
export async function writeEditorSchemas(root: string): Promise<void> {
  await writeFiles(root, new Map([['.belay/.gitignore', '*\n'], ...schemaFiles(SCHEMA_FOLDER)]));
}

/** `workflow` asks for a GitHub Actions workflow that passes on these variables. Returns the paths that were written. */
export async function scaffold(root: string, workflow?: { variables: string[] }): Promise<string[]> {
  const has = (path: string): boolean => existsSync(join(root, path));
  const files = new Map([
    ...(await withLines(root, '.gitignore', ['.belay/', ...(has('node_modules') ? ['node_modules/'] : [])])),
    ...(await withLines(root, '.gitattributes', [
      'anchors.json linguist-generated',
      'skills/*/SKILL.md linguist-generated',
    ])),
  ]);
  if (!has(SETTINGS_FILE))
    files.set(SETTINGS_FILE, settingsText(asciiWords(basename(root).toLowerCase()).join('-') || 'belay'));
  if (workflow && !has(WORKFLOW_FILE)) files.set(WORKFLOW_FILE, workflowText(workflow.variables));
  await writeFiles(root, files);
  await writeEditorSchemas(root);
  return [...files.keys()].sort();
}
