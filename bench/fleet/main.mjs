// The benchmark is TypeScript and shares the tests' sites, so it is bundled before it runs.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundle = new URL('../../.belay/bench/fleet.mjs', import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL('fleet.ts', import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(bundle.href);
