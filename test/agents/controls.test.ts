// Steering a one-off `belay learn`, whose Temporal server is its own, from other processes.
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { connect } from '../../interfaces/client/belay.js';
import { type RunningCli, runCli, startCli, testEnv } from '../harness/cli.js';
import { eventually } from '../harness/eventually.js';
import { scratchRepository } from '../harness/repository.js';
import { serveMessages, textOf } from '../sites/messages.js';
import { finishes, hangs, invoiceContract, script, searchesInvoice, type Turn, teaches } from './script.js';
import { serveInvoices } from './sites.js';
import { roleOf } from './transcript.js';

const [site, api] = await Promise.all([serveInvoices(), serveMessages(script({}))]);
const repository = scratchRepository({
  'belay.yaml': { version: 1, project: 'controls' },
  'contract.yaml': stringify(invoiceContract(site.origin)),
});
const belay = await connect({ root: repository.root, env: testEnv() });
const cli = (...args: string[]) => runCli(repository.root, [...args, '--json']);
const loops: RunningCli[] = [];

afterAll(async () => {
  await Promise.all([...loops.map((loop) => loop.stop('SIGKILL')), belay.close()]);
  await Promise.all([site.close(), api.close()]);
  repository.remove();
});

/** Starts a loop, and returns once its doer has made `attempts` and hangs in the next. */
async function learning(args: string[], attempts: Turn[][] = []): Promise<RunningCli> {
  let hanging = false;
  const hang = hangs(() => {
    hanging = true;
  });
  api.respond = script({ finish: [...attempts, [hang]], teach: attempts.map(() => [teaches()]) });
  const loop = startCli(repository.root, ['learn', 'total', ...args, '--json'], api.env);
  loops.push(loop);
  await eventually('the doer', () => hanging || loop.process.exitCode !== null);
  expect(hanging, loop.printed()).toBe(true);
  return loop;
}

test('a hint reaches the doer, the teacher and the next attempt, progress is shown, and --cancel stops the loop', async () => {
  const hinted: Turn = async (find, request) => {
    await cli('hint', 'total', 'It is below the net.');
    return searchesInvoice(find, request);
  };
  const loop = await learning(['--contract', 'contract.yaml'], [[hinted, finishes]]);
  const told = api.requests.map((request) => [
    roleOf(request),
    textOf(request.messages.at(-1)?.content).includes('below the net'),
  ]);
  expect(told).toEqual([
    ['finish', false],
    ['finish', true],
    ['teach', true],
    ['finish', true],
  ]);
  await eventually('the first row of the table', () => /^1 +failed/m.test(loop.printed()));

  const { json } = await cli('learn', 'total', '--cancel');
  expect((await loop.ended).json).toMatchObject({ id: json.id, outcome: 'cancelled', iterations: 1 });
});

test('--resume stops a loop that is still running, and a killed loop takes no hint but can be cancelled', async () => {
  const first = await learning(['--contract', 'contract.yaml']);
  const second = await learning(['--resume']);
  expect((await first.ended).json).toMatchObject({ outcome: 'cancelled' });

  await second.stop('SIGKILL');
  await expect(belay.hint('total', 'Too late')).rejects.toThrow('is not being learned now');
  const id = await belay.cancelLearning('total');
  expect(await belay.project.store.learnings.get(id)).toMatchObject({ status: 'cancelled' });
});
