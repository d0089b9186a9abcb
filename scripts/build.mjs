// Compiles the source to dist/, then runs each step of scripts/build/ (bundles and copied files) in name order.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
const { status } = spawnSync(process.execPath, [join(typescript, 'bin', 'tsc')], { stdio: 'inherit' });
process.exitCode = status ?? 1;

for (const step of readdirSync('scripts/build').sort()) await import(`./build/${step}`);
