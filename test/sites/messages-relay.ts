// Relay mode: each request is written to a folder and the reply is read from it, so any model can stand behind the server.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Responder } from './messages.js';
import type { Block, MessagesRequest } from './messages-rules.js';

const POLL_MS = 200;

/**
 * Request N is NAME-N.json as it was sent, and NAME-N.txt for reading, with only what is new in its conversation. The
 * reply is NAME-N.reply.json: { "text": "optional", "calls": [{ "name": "a tool", "input": {} }] }.
 */
export function relay(folder: string, name: string): Responder {
  mkdirSync(folder, { recursive: true });
  let count = 0;
  let previous: MessagesRequest | undefined;

  return async (request) => {
    const stem = join(folder, `${name}-${String(++count).padStart(2, '0')}`);
    let images = 0;
    const render = (blocks: Block[] = []): string[] =>
      blocks.flatMap((block) => {
        if (block.type === 'tool_result')
          return [block.is_error ? '[tool result: error]' : '[tool result]', ...render(block.content)];
        if (block.type === 'tool_use') return `[call ${block.name}] ${JSON.stringify(block.input)}`;
        if (!block.source) return block.text ?? [];
        writeFileSync(`${stem}.${++images}.jpg`, Buffer.from(block.source.data, 'base64'));
        return `[image: ${stem}.${images}.jpg]`;
      });
    const { system, tools = [], messages } = request;
    const known = previous?.messages.length ?? 0;
    const continues =
      known < messages.length && JSON.stringify(messages.slice(0, known)) === JSON.stringify(previous?.messages);
    const head = continues
      ? [`=== The conversation "${name}" goes on ===`]
      : [
          `=== A NEW conversation, "${name}" ===`,
          '--- system',
          ...render(system),
          '--- tools',
          ...tools.map((tool) => JSON.stringify(tool)),
        ];
    const fresh = continues ? messages.slice(known).filter(({ role }) => role === 'user') : messages;
    const text = [...head, ...fresh.flatMap(({ role, content }) => [`--- ${role}`, ...render(content)])];
    previous = request;
    writeFileSync(`${stem}.json`, JSON.stringify(request));
    writeFileSync(`${stem}.partial`, `${text.join('\n')}\n`);
    renameSync(`${stem}.partial`, `${stem}.txt`);

    while (!existsSync(`${stem}.reply.json`)) await sleep(POLL_MS);
    return JSON.parse(readFileSync(`${stem}.reply.json`, 'utf8')) as Answer;
  };
}
