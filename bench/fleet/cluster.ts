// Two workers that share no disk and a Temporal server, each restarted when it is killed, as a supervisor would.
import { setTimeout as sleep } from 'node:timers/promises';
import { type RunningCli, startCli } from '../../test/harness/cli.js';
import { browsersOf } from '../../test/harness/processes.js';
import { scratchRepository } from '../../test/harness/repository.js';
import { startTemporal } from '../../test/harness/temporal.js';
import { freePort } from '../../worker/embedded-server.js';
import { type Bench, temporalDatabase, workerIsUp } from './rig.js';

export type Victim = 'worker' | 'browser' | 'server';

export interface Cluster {
  env: NodeJS.ProcessEnv;
  /** `holder` is the identity of the worker that has the work. False if there was nothing to kill. */
  kill(victim: Victim, holder?: string): boolean;
  /** Nothing is being restarted. */
  isWhole(): boolean;
}

export async function startCluster(bench: Bench, settings: string, given: NodeJS.ProcessEnv): Promise<Cluster> {
  const options = { database: temporalDatabase(bench), port: await freePort() };
  let server = await startTemporal(options);
  bench.later(() => server.stop());
  const env = { ...server.env, ...given };

  // A worker's folder holds only its settings. Skills come from GitHub, and records from PostgreSQL and S3.
  const homes = [0, 1].map(() => scratchRepository({ 'belay.yaml': settings }));
  for (const home of homes) bench.later(home.remove);
  const workers: RunningCli[] = [];
  let restarting: Promise<void> | undefined;

  function startWorker(index: number): Promise<void> {
    const worker = startCli(homes[index]?.root ?? '', ['worker'], env);
    workers[index] = worker;
    return workerIsUp(worker);
  }

  function restart(work: () => Promise<unknown>): true {
    restarting = work()
      .catch((error) => bench.check(false, `A restart failed: ${error}`))
      .then(() => {
        restarting = undefined;
      });
    return true;
  }

  bench.later(async () => {
    await restarting;
    await Promise.all(workers.map((worker) => worker.stop('SIGKILL')));
  });
  await Promise.all([startWorker(0), startWorker(1)]);

  return {
    env,
    isWhole: () => restarting === undefined,
    kill(victim, holder) {
      if (victim === 'server') {
        process.kill(server.pid, 'SIGKILL');
        return restart(async () => {
          await server.ended;
          server = await startTemporal(options);
        });
      }
      const index = workers.findIndex(({ process: { pid } }) => holder?.startsWith(`${pid}@`));
      const worker = workers[index];
      if (!worker) return false;
      if (victim === 'worker') return restart(() => worker.stop('SIGKILL').then(() => startWorker(index)));
      const browsers = browsersOf(worker.process.pid);
      for (const { pid } of browsers) process.kill(pid, 'SIGKILL');
      return browsers.length > 0 && restart(() => sleep(500));
    },
  };
}
