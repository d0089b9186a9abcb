// The three verbs for a program: observe, act and extract, in one guarded browser in this process.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Project } from '../../activities/project.js';
import { UsageError } from '../../engine/errors.js';
import { hasModel } from '../../engine/learning/model/access.js';
import type { Inputs } from '../../engine/skill/contract.js';
import { resolveInputs } from '../../engine/skill/inputs.js';
import type { Skill } from '../../engine/skill/skill.js';
import type { ActRequest, ActResult } from '../../engine/verbs/act.js';
import type { Extraction, ExtractRequest } from '../../engine/verbs/extract.js';
import type { ObserveRequest, View } from '../../engine/verbs/observe.js';
import type { Planner } from '../../engine/verbs/planner.js';
import type { Belay } from './types.js';

/** Give `url` or `skill`. */
export interface BrowserOptions {
  url?: string;
  /** With `url`: other origins that the browser may reach. */
  origins?: string[];
  /** With `url`: effects on this site are harmless, so they are not withheld. */
  sandbox?: boolean;
  /** Start where this skill does, with its origins, secrets and login. */
  skill?: string;
  /** Values for the placeholders in steps. */
  inputs?: Inputs;
  /** Cuts the browser off from the network at once. */
  signal?: AbortSignal;
}

export interface TypedExtractRequest<Data> extends Omit<ExtractRequest, 'schema'> {
  /** A Zod schema, which also types the result, or a JSON Schema. */
  schema?: z.ZodType<Data> | ExtractRequest['schema'];
}

export interface TypedExtraction<Data> extends Extraction {
  data?: Data;
}

/** Outside a sandbox every effect is withheld: only a skill's run has approval and an idempotency key. */
export interface Browser {
  observe(request?: ObserveRequest): Promise<View>;
  act(request: ActRequest): Promise<ActResult>;
  extract<Data = unknown>(request: TypedExtractRequest<Data>): Promise<TypedExtraction<Data>>;
  /** As JPEG, with secrets covered. */
  screenshot(): Promise<Uint8Array | undefined>;
  close(): Promise<void>;
}

async function subjectOf(project: Project, options: BrowserOptions): Promise<{ skill: Skill; inputs: Inputs }> {
  const { url, origins, sandbox, inputs = {} } = options;
  if (url !== undefined && options.skill === undefined) {
    const { blankSkill } = await import('../../engine/learning/terms.js');
    return { skill: blankSkill('browser', { goal: `Browse ${url}`, url, origins, sandbox }, project.settings), inputs };
  }
  if (options.skill === undefined || [url, origins, sandbox].some((option) => option !== undefined)) {
    throw new UsageError('Give either "url" or "skill". With a skill, its contract sets the origins and the sandbox.');
  }
  const skill = await project.skillAt(await project.repository.head(), options.skill);
  return { skill, inputs: resolveInputs(skill.contract, inputs, { timezone: skill.site?.timezone }) };
}

/** Each browser is one job to the spending caps. */
async function plannerOf({ env, settings, store }: Project, skill: string): Promise<Planner | undefined> {
  if (!hasModel(env)) return undefined;
  const { ledgerFor } = await import('../../engine/learning/model/ledger.js');
  const { openModel } = await import('../../engine/learning/model/model.js');
  const { plannerFor } = await import('../../engine/learning/planner.js');
  const ledger = ledgerFor(store.spend, { skill, job: `browser/${randomUUID()}` }, settings.spend);
  return plannerFor(openModel('doer', settings.models, env, ledger));
}

function parsed<Data>(schema: z.ZodType<Data>, extraction: Extraction): TypedExtraction<Data> {
  if (extraction.failure || extraction.withheld) return { ...extraction, data: undefined };
  const { data, error } = schema.safeParse(extraction.data);
  const failure = error && {
    kind: 'check' as const,
    message: `The data does not fit the schema.\n${z.prettifyError(error)}`,
  };
  return { ...extraction, data, failure };
}

/** Opens the page, logged in if the skill's site has a login. It needs no Temporal, and leaves no record. */
export async function openBrowser({ project }: Pick<Belay, 'project'>, options: BrowserOptions): Promise<Browser> {
  const { skill, inputs } = await subjectOf(project, options);
  const browserEnv = { ...(await project.browserEnv()), planner: await plannerOf(project, skill.name) };
  const { openSession } = await import('../../engine/replay/open-session.js');
  const { act } = await import('../../engine/verbs/act.js');
  const { extract } = await import('../../engine/verbs/extract.js');
  const { observeMasked } = await import('../../engine/verbs/observe.js');
  const session = await openSession(browserEnv, skill, {
    inputs,
    effects: { mode: 'stop' },
    exploring: true,
    signal: options.signal,
  });
  try {
    const { failure, withheld } = await act(session, { steps: [{ action: 'navigate', url: skill.contract.url }] });
    if (failure || withheld)
      throw new UsageError(`${skill.contract.url} did not open. ${failure?.message ?? withheld?.reason}`);
  } catch (error) {
    await session.close();
    throw error;
  }
  return {
    observe: (request) => observeMasked(session, request),
    act: (request) => act(session, request),
    async extract<Data>({ schema, ...request }: TypedExtractRequest<Data>) {
      if (!(schema instanceof z.ZodType))
        return extract(session, { ...request, schema }) as Promise<TypedExtraction<Data>>;
      return parsed(
        schema as z.ZodType<Data>,
        await extract(session, { ...request, schema: z.toJSONSchema(schema, { io: 'input' }) }),
      );
    },
    screenshot: () => session.screenshot(),
    close: () => session.close(),
  };
}
