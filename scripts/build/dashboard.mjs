// The dashboard's script, styles and icon, as the three files that its pages load.
import { build } from 'esbuild';

await build({
  entryPoints: ['main.ts', 'main.css', 'icon.svg'].map((name) => `interfaces/web/assets/${name}`),
  outdir: 'dist/dashboard',
  bundle: true,
  minify: true,
  format: 'esm',
  loader: { '.svg': 'copy' },
});
