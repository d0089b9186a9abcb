// The JSON Schema of a suite file. It is written after the skill formats', into the same folder.
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { Suite } from '../../dist/engine/eval/suite.js';

const schema = { title: 'Belay suite, version 1', ...z.toJSONSchema(Suite, { io: 'input', target: 'draft-7' }) };
writeFileSync('schemas/suite.json', `${JSON.stringify(schema, null, 2)}\n`);
