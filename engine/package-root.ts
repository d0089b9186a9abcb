import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const above = dirname(dirname(fileURLToPath(import.meta.url)));
const root = existsSync(join(above, 'package.json')) ? above : dirname(above);

/** A path inside the installed package, the same whether this code runs from source or from dist/. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
