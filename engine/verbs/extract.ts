// The extract verb: typed data from the page, by fields with no model, or by a model and then checked against the page.

import { pageText } from '../browser/observe.js';
import type { Failure, Refusal } from '../browser/report.js';
import { UsageError } from '../errors.js';
import { runStep } from '../replay/interpreter.js';
import type { Session } from '../replay/session.js';
import { holdsText } from '../skill/compare.js';
import type { Field } from '../skill/field.js';
import { parseNumber } from '../skill/numbers.js';
import { schemaViolations } from '../skill/output-schema.js';
import type { Step } from '../skill/playbook.js';
import { briefing, observeMasked, plannerOf } from './observe.js';

export interface ExtractRequest {
  /** JSON Schema of the data. */
  schema?: Record<string, unknown>;
  /** Where each value is. With these, no model is called. */
  fields?: Record<string, Field>;
  instruction?: string;
}

export interface Extraction {
  /** Missing when there is a failure or a refusal. */
  data?: unknown;
  /** Each value that the page never held. */
  warnings: string[];
  failure?: Failure;
  withheld?: Refusal;
}

function leavesOf(value: unknown, path: string): [path: string, value: unknown][] {
  if (value === null || typeof value !== 'object') return [[path || 'the value', value]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, path ? `${path}.${key}` : key));
}

/** A number counts as held in any notation. True, false and null are judgements, which no page spells out. */
export function ungrounded(data: unknown, page: string): string[] {
  const written = [
    ...(page.match(/[-−]?\d(?:[\d.,'\u00a0\u202f]| (?=\d{3}\b))*/g) ?? []),
    ...(page.match(/\d+/g) ?? []),
  ];
  // One locale for each meaning of a point and a comma.
  const readings = written.flatMap((text) => ['en', 'de'].flatMap((locale) => parseNumber(text, { locale }) ?? []));
  const numbers = new Set(readings.flatMap((number) => [number, Math.abs(number)]));
  const isHeld = (value: unknown): boolean =>
    typeof value === 'number' ? numbers.has(value) : typeof value !== 'string' || holdsText(page, value);
  return leavesOf(data, '')
    .filter(([, value]) => !isHeld(value))
    .map(([path, value]) => `The page never held ${JSON.stringify(value)}, given for ${path}.`);
}

async function byFields(session: Session, fields: Record<string, Field>): Promise<Extraction> {
  const step: Step = { id: session.nextStepId('extract'), intent: 'Read the page', action: 'extract', fields };
  const { output, failure, withheld } = await runStep(session, step, { anchor: undefined });
  return { data: output, warnings: [], failure, withheld };
}

async function byModel(session: Session, schema: Record<string, unknown>, instruction: string): Promise<Extraction> {
  const planner = plannerOf(session);
  const view = await observeMasked(session, { fidelity: 'full' });
  const data = await planner.extract({ ...briefing(session, instruction, view), schema });
  // The ids of the tree are Belay's, and would vouch for numbers that the page does not show.
  const tree = view.text.replace(/\be\d+\b/g, '');
  const page = [view.url, view.title, tree, session.mask(await pageText(session.page))].join('\n');
  return { data, warnings: ungrounded(data, page) };
}

export async function extract(session: Session, { schema, fields, instruction }: ExtractRequest): Promise<Extraction> {
  const result = fields
    ? await byFields(session, fields)
    : schema && (await byModel(session, schema, instruction ?? 'Extract what the schema describes.'));
  if (!result) throw new UsageError('extract needs a schema, or fields that say where each value is.');
  const violations = schema && !result.failure && !result.withheld ? await schemaViolations(schema, result.data) : [];
  if (violations.length === 0) return result;
  const message = `The data does not fit the schema: ${violations.join('; ')}.`;
  return { warnings: result.warnings, failure: { kind: 'check', message } };
}
