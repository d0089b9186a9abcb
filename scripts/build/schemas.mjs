// The published JSON Schemas come from the same zod schemas that parse the files.
import { writeFiles } from '../../dist/engine/skill/files.js';
import { schemaFiles } from '../../dist/engine/skill/json-schemas.js';

await writeFiles('.', schemaFiles('schemas'));
