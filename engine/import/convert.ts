import { extname } from 'node:path';
import { sameData } from '../skill/diff.js';
import { fileError, textOf } from '../skill/text.js';
import { readCodegen } from './codegen.js';
import { withEnterAtOnce } from './demonstration.js';
import { type Draft, type DraftOptions, draftSkill } from './draft.js';
import { readHints } from './hints.js';
import { readRecorder } from './recorder.js';

export type Format = 'recorder' | 'codegen' | 'hints';

export function formatOf(file: string): Format | undefined {
  const extension = extname(file).toLowerCase();
  if (/^\.[cm]?[jt]s$/.test(extension)) return 'codegen';
  return ({ '.json': 'recorder', '.md': 'hints' } as const)[extension];
}

/** Converts one file, with no browser. Throws a UsageError with every problem if it cannot. */
export function convertRecording(
  file: string,
  content: Uint8Array | string,
  options: DraftOptions & { strategy?: string },
): Draft {
  const format = formatOf(file) ?? (/^\s*\{/.test(textOf(file, content)) ? 'recorder' : undefined);
  if (!format) {
    throw fileError(
      file,
      'Belay imports Chrome Recorder .json, Playwright .js and .ts, and autobrowse or browse.sh .md files.',
    );
  }
  if (format === 'hints') return readHints(file, content, options, options.strategy);
  const script = format === 'codegen' ? readCodegen(file, content, options.baseUrl) : undefined;
  const draft = draftSkill(script ?? readRecorder(file, content, 'tabs'), options, file);
  const other = script ? { ...script, moves: withEnterAtOnce(script.moves) } : readRecorder(file, content, 'frames');
  const otherReading = draftSkill(other, options, file);
  return sameData(draft.skill, otherReading.skill) ? draft : { ...draft, otherReading };
}
