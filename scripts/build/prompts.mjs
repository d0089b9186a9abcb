// The prompts are read from beside the compiled code.
import { cpSync } from 'node:fs';

cpSync(
  new URL('../../engine/learning/prompts', import.meta.url),
  new URL('../../dist/engine/learning/prompts', import.meta.url),
  {
    recursive: true,
  },
);
