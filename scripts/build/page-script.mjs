// The script that runs inside every page must be one file with no imports.
import { build } from 'esbuild';
import { aliasOf, NODE_PROPERTIES } from '../../dist/engine/browser/page/own-properties.js';

await build({
  entryPoints: ['engine/browser/page/main.ts'],
  outfile: 'dist/page-script.js',
  bundle: true,
  minify: true,
  mangleProps: new RegExp(`^(${NODE_PROPERTIES.join('|')})$`),
  mangleCache: Object.fromEntries(NODE_PROPERTIES.map((name) => [name, aliasOf(name)])),
  format: 'iife',
  target: 'es2022',
});
