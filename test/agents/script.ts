// Scripted stand-ins for the drafter, the doer and the teacher. They read ids from the page that they are shown.
import { type Answer, call, type Responder, textOf } from '../sites/messages.js';
import type { MessagesRequest } from '../sites/messages-rules.js';
import { roleOf, treeOf } from './transcript.js';

/** The id of the first element whose line in the tree holds this text. */
export type Find = (text: string) => string;
export type Turn = (find: Find, request: MessagesRequest) => Answer | Promise<Answer>;

export function finder(tree: [id: string, line: string][]): Find {
  return (text) => {
    const [id] = tree.find(([, line]) => line.includes(text)) ?? [];
    if (!id) throw new Error(`No "${text}" in:\n${tree.join('\n')}`);
    return id;
  };
}

/** By the tool that ends them: one list of turns for each conversation, in order. */
export function script(conversations: Partial<Record<'propose_contract' | 'finish' | 'teach', Turn[][]>>): Responder {
  let turns: Turn[] = [];
  return (request) => {
    const said = request.messages.filter(({ role }) => role === 'assistant').length;
    if (said === 0) turns = conversations[roleOf(request) as 'finish']?.shift() ?? [];
    const turn = turns[said];
    if (!turn)
      throw new Error(`The script has no answer to: ${textOf(request.messages.at(-1)?.content).slice(0, 1500)}`);
    return turn(finder(treeOf(request)), request);
  };
}

export const act = (...steps: object[]): Answer => call('act', { steps });
export const clicks =
  (text: string): Turn =>
  (find) =>
    act({ action: 'click', id: find(text) });
export const finishes: Turn = () =>
  call('finish', { done: true, notes: 'The search now asks for the type of document.' });
export const teaches =
  (lesson: object = {}): Turn =>
  () =>
    call('teach', { hypothesis: 'The search leads to the invoice.', ...lesson });
export const hangs =
  (reached: () => void): Turn =>
  () =>
    new Promise(() => reached());

export const searchesInvoice: Turn = (find) =>
  act(
    { action: 'fill', id: find('textbox'), value: 'INV-2041', intent: 'Enter INV-2041' },
    { action: 'click', id: find('button "Search"') },
  );
export const readsTotal: Turn = (find) => call('extract', { fields: { total: { id: find('1,248.00') } } });
export const findsInvoice = [searchesInvoice, clicks('link "View"'), readsTotal, finishes];

export const INVOICE_TERMS = {
  goal: 'Find the total of an invoice.',
  inputs: { invoice: { type: 'string' } },
  output: { type: 'object', properties: { total: { type: 'string' } }, required: ['total'] },
  samples: [
    { name: 'overdue', inputs: { invoice: 'INV-2041' }, expect: { total: '€1,248.00' } },
    { name: 'paid', inputs: { invoice: 'INV-2042' }, expect: { total: '€372.60' } },
  ],
};

export function invoiceContract(origin: string): object {
  return { version: 1, url: `${origin}/`, origins: [origin], ...INVOICE_TERMS };
}

export function invoicePlaybook(origin: string): object {
  const steps = [
    { id: 'open', intent: 'Open billing', action: 'navigate', url: `${origin}/` },
    {
      id: 'number',
      intent: 'Enter the number',
      action: 'fill',
      target: { label: 'Invoice number' },
      value: '{{inputs.invoice}}',
    },
    {
      id: 'search',
      intent: 'Search',
      action: 'click',
      target: { role: 'button', name: 'Search' },
      expect: { url: '/search' },
    },
    {
      id: 'view',
      intent: 'Open the invoice',
      action: 'click',
      target: { role: 'link', name: 'View' },
      expect: { url: '/invoice' },
    },
    { id: 'read', intent: 'Read the total', action: 'extract', fields: { total: { target: { beside: 'Total' } } } },
  ];
  return { version: 1, steps };
}
