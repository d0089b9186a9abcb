// One call to the Messages API: reserved, streamed, retried and settled.
import { Console } from 'node:console';
import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import { messageOf } from '../../errors.js';
import { hasModel, type ModelSettings, modelNames, noModel, type Role } from './access.js';
import { lastingError, retryDelayMs, wasTurnedAway } from './api-errors.js';
import type { Ledger } from './ledger.js';
import { costOf, type Price, priceOf, type Tokens, worstCost } from './prices.js';

export interface Prompt {
  system: string;
  tools: Anthropic.Tool[];
  messages: Anthropic.MessageParam[];
}

export interface Reply {
  message: Anthropic.Message;
  tokens: Tokens;
  costUsd: number;
}

/** The API is still failing after every try that one call is allowed. */
export class ModelUnavailable extends Error {
  override readonly name = 'ModelUnavailable';

  constructor(
    message: string,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

/** Room for thinking and a long tool call. Every call reserves this much, so more would make small caps unusable. */
const REPLY_TOKENS = 8192;
const MAX_TRIES = 5;
/** A longer delay is left to the caller, so that no browser is held open through it. */
const LONGEST_WAIT_MS = 120_000;
/** Both are above what the API counts for ordinary text and for the largest image that it accepts. */
const TOKENS_PER_BYTE = 0.5;
const TOKENS_PER_IMAGE = 5000;

function estimateTokens(prompt: Prompt): number {
  let images = 0;
  const text = JSON.stringify(prompt, (_key, value) => (value?.type === 'base64' ? ++images : value));
  return Math.ceil(Buffer.byteLength(text) * TOKENS_PER_BYTE) + images * TOKENS_PER_IMAGE;
}

function clientFor(env: NodeJS.ProcessEnv): Anthropic {
  // Without a key the SDK would go looking for other credentials.
  if (!hasModel(env)) throw noModel();
  return new Anthropic({
    apiKey: env.ANTHROPIC_API_KEY?.trim(),
    baseURL: env.ANTHROPIC_BASE_URL || null,
    // Each try must be reserved in the ledger, which the SDK's own retries would not do.
    maxRetries: 0,
    logger: new Console(process.stderr),
  });
}

export class Model {
  private readonly client: Anthropic;
  private readonly price: Price;

  constructor(
    readonly name: string,
    env: NodeJS.ProcessEnv,
    private readonly ledger: Ledger,
    private readonly settings: ModelSettings = {},
  ) {
    this.client = clientFor(env);
    this.price = priceOf(name, settings.prices);
  }

  async reply(prompt: Prompt, signal?: AbortSignal): Promise<Reply> {
    const mostUsd = worstCost(estimateTokens(prompt), REPLY_TOKENS, this.price);
    for (let tries = 1; ; tries++) {
      signal?.throwIfAborted();
      const settle = await this.ledger.reserve(mostUsd);
      const reply = await this.send(prompt, signal).catch((error: unknown) => ({ error }));
      if (!('error' in reply)) {
        await settle(reply.costUsd);
        return reply;
      }
      // A reply that was lost on its way may have been billed, so its reservation stands.
      if (wasTurnedAway(reply.error)) await settle(0);
      signal?.throwIfAborted();
      const lasting = lastingError(reply.error, this.name);
      if (lasting) throw lasting;
      const delayMs = retryDelayMs(reply.error, tries);
      if (tries === MAX_TRIES || delayMs > LONGEST_WAIT_MS) {
        throw new ModelUnavailable(`The model API is not answering: ${messageOf(reply.error)}`, delayMs);
      }
      await sleep(delayMs, undefined, { signal });
    }
  }

  /** Streamed, so that a long think is not taken for a dead connection. */
  private async send({ system, tools, messages }: Prompt, signal?: AbortSignal): Promise<Reply> {
    const request: Anthropic.MessageStreamParams = {
      model: this.name,
      max_tokens: REPLY_TOKENS,
      // One cache entry for the tools and system prompt, which every conversation shares, and one that follows the last turn.
      system: [{ type: 'text', text: system, cache_control: { type: 'ephemeral' } }],
      cache_control: { type: 'ephemeral' },
      tools,
      // A second call in one reply would name elements of a page that the first has left.
      tool_choice: { type: 'auto', disable_parallel_tool_use: true },
      messages,
    };
    const { timeout } = this.settings;
    const limits = [signal, timeout === undefined ? undefined : AbortSignal.timeout(timeout)].filter(
      (limit) => limit !== undefined,
    );
    const message = await this.client.messages.stream(request, { signal: AbortSignal.any(limits) }).finalMessage();
    const tokens = {
      input: message.usage.input_tokens,
      output: message.usage.output_tokens,
      cacheRead: message.usage.cache_read_input_tokens ?? 0,
      cacheWrite: message.usage.cache_creation_input_tokens ?? 0,
    };
    return { message, tokens, costUsd: costOf(tokens, this.price) };
  }
}

export function openModel(
  role: Role,
  settings: ModelSettings | undefined,
  env: NodeJS.ProcessEnv,
  ledger: Ledger,
): Model {
  return new Model(modelNames(settings)[role], env, ledger, settings);
}

/** Asks the API to count a prompt's tokens for each model, which is free. Throws a SetupError that names what is wrong. */
export async function checkModel(settings: { models?: ModelSettings }, env: NodeJS.ProcessEnv): Promise<string> {
  const client = clientFor(env);
  const { doer, teacher } = modelNames(settings.models);
  for (const model of new Set([doer, teacher])) {
    priceOf(model, settings.models?.prices);
    await client.messages
      .countTokens({ model, messages: [{ role: 'user', content: 'Hello' }] }, { timeout: 15_000 })
      .catch((error: unknown) => Promise.reject(lastingError(error, model) ?? error));
  }
  return `${doer} as the doer, ${teacher} as the teacher`;
}
