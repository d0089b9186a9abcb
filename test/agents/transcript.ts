// A model's replies, kept so that they can be played back against today's code.
import type { Answer, Responder } from '../sites/messages.js';
import { textOf } from '../sites/messages.js';
import type { MessagesRequest } from '../sites/messages-rules.js';

export interface Said {
  /** The tool that ends the conversation, which tells the drafter, the doer and the teacher apart. */
  role: string;
  answer: Answer;
  /** The line of the tree for each id that the answer names. Ids shift when the tree's format does. */
  elements: Record<string, string>;
}

export function roleOf({ tools }: MessagesRequest): string {
  return tools?.at(-1)?.name ?? '';
}

/** The latest page that the model was shown, as pairs of id and line. */
export function treeOf({ messages }: MessagesRequest): [id: string, line: string][] {
  const page = messages.map(({ content }) => textOf(content)).findLast((text) => text.includes('\nAddress: ')) ?? '';
  return treeIn(page);
}

export function treeIn(text: string): [id: string, line: string][] {
  return [...text.matchAll(/^ *\[(e[e\d.]+)\] (.*)$/gm)].map(([, id = '', line = '']) => [id, line]);
}

const ID = /"(e\d[e\d.]*)"/g;

export function recording(respond: Responder, transcript: Said[], origin: string): Responder {
  return async (request) => {
    const answer = await respond(request);
    const text = JSON.stringify(answer);
    const named = [...text.matchAll(ID)].map(([, id]) => id);
    const elements = Object.fromEntries(treeOf(request).filter(([id]) => named.includes(id)));
    transcript.push({ role: roleOf(request), answer: JSON.parse(text.replaceAll(origin, '$ORIGIN')), elements });
    return answer;
  };
}

export function playback(transcript: Said[], origin: string): Responder {
  return (request) => {
    const said = transcript.shift();
    if (said?.role !== roleOf(request))
      throw new Error(`The model was never asked this: ${textOf(request.messages.at(-1)?.content)}`);
    const tree = treeOf(request);
    const current = (id: string): string => {
      const alike = tree.filter(([, line]) => line === said.elements[id]).map(([other]) => other);
      return alike.includes(id) ? id : (alike[0] ?? id);
    };
    return JSON.parse(
      JSON.stringify(said.answer)
        .replaceAll('$ORIGIN', origin)
        .replace(ID, (_, id) => `"${current(id)}"`),
    );
  };
}
