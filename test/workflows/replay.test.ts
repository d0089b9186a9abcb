// A change that breaks this test would break workflows that are running when it is deployed: guard it with `patched`.
// To record again: BELAY_RECORD_HISTORIES=1 npx vitest run test/workflows test/schedules test/worker test/agents
import { readdirSync, readFileSync } from 'node:fs';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { expect, it } from 'vitest';
import { packagePath } from '../../engine/package-root.js';
import * as workflows from '../../workflows/index.js';
import { HISTORIES } from '../harness/histories.js';

const recorded = readdirSync(HISTORIES).map((file) => {
  const history = historyFromJSON(JSON.parse(readFileSync(`${HISTORIES}/${file}`, 'utf8')));
  const { taskQueue, workflowType } = history.events?.[0]?.workflowExecutionStartedEventAttributes ?? {};
  // A workflow reads its project's name from its id.
  return { workflowId: `${taskQueue?.name?.split('/')[0]}/${file}`, type: workflowType?.name, history };
});

it('has a recorded history of every workflow', () => {
  const types = recorded.map(({ type }) => type);
  expect([...new Set(types)].sort()).toEqual(Object.keys(workflows).sort());
});

it('replays every recorded history', async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const workflowBundle = { codePath: packagePath('dist', 'workflow-bundle.js') };
  const results = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, recorded)) {
    results.push([workflowId, error?.message]);
  }
  expect(results).toEqual(recorded.map(({ workflowId }) => [workflowId, undefined]));
});
