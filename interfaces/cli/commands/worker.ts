import type { Command } from 'commander';
import { SetupError } from '../../../engine/errors.js';
import { examples, port } from '../options.js';
import { print } from '../output.js';
import { stand } from '../stand.js';

export function register(program: Command): void {
  program
    .command('worker')
    .description('join a Temporal cluster as a worker, until stopped')
    .option('--port <number>', 'serve /healthz and /metrics on this port; 0 takes a free one', port)
    .option('--host <address>', 'where they are served', '127.0.0.1')
    .addHelpText(
      'after',
      examples(
        'TEMPORAL_ADDRESS=temporal.internal:7233 belay worker --port 9464',
        'TEMPORAL_ADDRESS=… TEMPORAL_NAMESPACE=… TEMPORAL_API_KEY=… belay worker',
      ),
    )
    .action((options: { port?: number; host: string; json?: boolean }) =>
      stand({
        async endpoint(project) {
          const found = await (await import('../../../worker/connection.js')).findEndpoint(project);
          if (found) return found;
          throw new SetupError(
            'There is no Temporal to join.',
            'Set TEMPORAL_ADDRESS, or use belay up, which starts one.',
          );
        },
        async serve(belay, temporal) {
          const { serveMonitor } = await import('../../../worker/monitor.js');
          const monitor =
            options.port === undefined ? undefined : await serveMonitor(belay, options.port, options.host);
          const { queues } = belay.project.names;
          const text = `Working for ${temporal}.${monitor ? ` Health and metrics: ${monitor.url}/healthz, /metrics` : ''}`;
          print(options, { temporal, queues, monitor: monitor?.url }, text);
          return monitor;
        },
      }),
    );
}
