import { mkdirSync, writeFileSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { packagePath } from '../../engine/package-root.js';

export const HISTORIES = packagePath('test', 'workflows', 'histories');

/** With BELAY_RECORD_HISTORIES=1, keeps a workflow's history for the replay test. */
export async function keepHistory(client: Client, workflowId: string, name: string, runId?: string): Promise<void> {
  if (!process.env.BELAY_RECORD_HISTORIES) return;
  const history = JSON.parse(historyToJSON(await client.workflow.getHandle(workflowId, runId).fetchHistory()));
  const ofThisMachine = new Set(['identity', 'stackTrace', 'normalName', 'workerInstanceKey']);
  const scrub = (key: string, value: unknown) =>
    ofThisMachine.has(key) || (key === 'name' && String(value).includes('@')) ? undefined : value;
  mkdirSync(HISTORIES, { recursive: true });
  writeFileSync(`${HISTORIES}/${name}.json`, `${JSON.stringify(history, scrub)}\n`);
}

/** Everything that Temporal holds of a workflow, as text with its payloads decoded. */
export async function historyText(client: Client, workflowId: string): Promise<string> {
  const history = historyToJSON(await client.workflow.getHandle(workflowId).fetchHistory());
  return history.replace(/"data":\s*"([^"]*)"/g, (_, data) => Buffer.from(data, 'base64').toString());
}
