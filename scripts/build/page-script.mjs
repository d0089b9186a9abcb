// The script that runs inside every page must be one file with no imports.
import { build } from 'esbuild';

await build({
  entryPoints: ['engine/browser/page/main.ts'],
  outfile: 'dist/page-script.js',
  bundle: true,
  minify: true,
  format: 'iife',
  target: 'es2022',
});
