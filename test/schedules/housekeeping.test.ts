import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { blankReport } from '../../engine/replay/judgement.js';
import { startHousekeeping } from '../../schedules/housekeeping.js';
import { openProject } from '../../worker/project.js';
import { testEnv } from '../harness/cli.js';
import { skillRepository } from '../harness/deployment.js';
import { serve } from '../sites/serve.js';

const DAY_MS = 86_400_000;

it('removes what has expired, and sends a heartbeat only while the worker is healthy', async () => {
  const monitor = await serve({ '*': 'ok' });
  const repository = skillRepository([], {
    retention: { runs: '7d', artifacts: '2d' },
    alerts: { heartbeat: monitor.origin },
  });
  const project = await openProject(repository.root, testEnv());
  const facts = { skill: 'price', site: 'shop', kind: 'run', commit: 'c', production: true, inputs: {} } as const;
  for (const [id, age] of Object.entries({ old: 8, recent: 1 })) {
    const startedAt = Date.now() - age * DAY_MS;
    await project.store.runs.record({ ...facts, id, startedAt }, blankReport('ui'));
    repository.write({ [`.belay/downloads/price/${id}.pdf`]: 'A file' });
    utimesSync(join(project.stateDir, 'downloads', 'price', `${id}.pdf`), startedAt / 1000, startedAt / 1000);
  }

  await startHousekeeping(project, async () => false)();
  expect((await project.store.runs.list()).map(({ id }) => id)).toEqual(['recent']);
  expect(readdirSync(join(project.stateDir, 'downloads', 'price'))).toEqual(['recent.pdf']);
  expect(monitor.visits).toEqual([]);

  await startHousekeeping(project, async () => true)();
  expect(monitor.visits).not.toEqual([]);
  await Promise.all([project.close(), monitor.close()]);
  repository.remove();
});
