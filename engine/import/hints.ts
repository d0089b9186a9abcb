// autobrowse tasks and browse.sh skills are prose for a model. They give a contract and a strategy, and no steps.
import { isMap } from 'yaml';
import { Contract } from '../skill/contract.js';
import { namesSecret, replaceCredentials } from '../skill/credentials.js';
import { originOf } from '../skill/lint-values.js';
import { Playbook } from '../skill/playbook.js';
import { fileError, textOf } from '../skill/text.js';
import { yamlDocument } from '../skill/yaml-source.js';
import { checkDraftOptions, type Draft, type DraftOptions } from './draft.js';
import { asciiWords, camelCase } from './naming.js';

const ADDRESS = /https?:\/\/[^\s<>"'`)\]{}]*[^\s<>"'`)\]{}.,;:]/;
/** A list item such as "- **City**: where to go". */
const NAMED_ITEM = /^[ \t]*[-*][ \t]+[*`_]*([A-Za-z][\w -]{0,40}?)[*`_]*(?: \([^)\n]*\))?[ \t]*[:=—–][*]*[ \t]*(.*)$/gm;
const STATED_SECRET = /^([ \t]*(?:[-*][ \t]+)?[*`_]*([A-Za-z][\w -]{0,40}?)[*`_]*[ \t]*[:=][*]*[ \t]*)\S.*$/gm;

function section(body: string, ...titles: string[]): string {
  const parts = body.split(/^## +/m).map((part) => part.split(/\n(.*)/s));
  return parts.find(([title = '']) => titles.includes(title.trim().toLowerCase()))?.[1]?.trim() ?? '';
}

function schemaOf(example: unknown, depth = 0): Record<string, unknown> {
  if (example === null || example === undefined || depth > 5) return {};
  if (Array.isArray(example)) return { type: 'array', items: schemaOf(example[0], depth + 1) };
  if (typeof example !== 'object') return { type: typeof example };
  const properties = Object.entries(example).map(([key, value]) => [key, schemaOf(value, depth + 1)]);
  return { type: 'object', properties: Object.fromEntries(properties) };
}

/** The shape of the example output, without the doer's own verdict: in Belay only the verifier has one. */
function outputOf(text: string): Record<string, unknown> | undefined {
  try {
    const {
      success: _,
      error_reasoning: __,
      ...data
    } = JSON.parse(/```(?:json\w?)?\n(\{.*?\})\s*```/s.exec(text)?.[1] ?? '');
    return Object.keys(data).length > 0 ? schemaOf(data) : undefined;
  } catch {
    return undefined;
  }
}

function withoutCredentials(text: string): string {
  const hidden = text.replace(STATED_SECRET, (line, lead, name) => (namesSecret(name) ? `${lead}(a secret)` : line));
  return replaceCredentials(hidden, () => '…');
}

/** `strategy` is the strategy.md that autobrowse keeps beside a task. */
export function readHints(file: string, content: Uint8Array | string, options: DraftOptions, strategy = ''): Draft {
  checkDraftOptions(options);
  const [, head = '', prose = ''] = /^(?:---\n(.*?)\n---\n)?(.*)$/s.exec(textOf(file, content)) ?? [];
  const body = withoutCredentials(prose);
  const { contents } = yamlDocument(withoutCredentials(head));
  const key = (name: string): string => (isMap(contents) ? String(contents.get(name) ?? '').trim() : '');

  const website = key('website').replace(/^(?!https?:\/\/|$)/, 'https://');
  const url = ADDRESS.exec(section(body, 'url'))?.[0] ?? (website || ADDRESS.exec(body)?.[0]) ?? '';
  const origin = originOf(url);
  if (!origin) throw fileError(file, 'The file names no site. Add a "## URL" section with the address to start at.');

  const items = [...section(body, 'inputs').matchAll(NAMED_ITEM)].map(([, name = '', about]) => ({
    words: asciiWords(name),
    about,
  }));
  const isSecret = ({ words }: { words: string[] }): boolean => namesSecret(words.join(' '));
  const title = /^# +(?:Task: *)?(.+)$/m.exec(body)?.[1]?.trim();
  const contract = Contract.parse({
    version: 1,
    goal: options.goal || key('description') || title || options.name,
    url,
    origins: [...new Set([origin, ...(options.origins ?? []).flatMap((other) => originOf(other) ?? [])])],
    sandbox: options.sandbox,
    inputs: Object.fromEntries(
      items
        .filter((item) => !isSecret(item))
        .map(({ words, about }) => [camelCase(words), { description: about || undefined }]),
    ),
    secrets: Object.fromEntries(items.filter(isSecret).map(({ words }) => [words.join('_').toUpperCase(), {}])),
    output: outputOf(section(body, 'output', 'expected output')),
  });
  const method = key('recommended_method') && `Its author recommends this method: ${key('recommended_method')}.`;
  const notes = [
    'Imported notes. They are hints that nothing has verified.',
    method,
    body,
    withoutCredentials(strategy),
  ];
  const message = `It gives a goal and hints, but no steps. Add samples and checks to the contract, then run "belay learn ${options.name}".`;
  return {
    skill: {
      name: options.name,
      contract,
      playbook: Playbook.parse({ version: 1, steps: [] }),
      anchors: { version: 1, steps: {} },
      strategy: `${notes
        .map((note) => note.trim())
        .filter(Boolean)
        .join('\n\n')}\n`,
    },
    alternatives: {},
    warnings: [{ severity: 'warning', file, message }],
    recordedSecrets: {},
  };
}
