// Runs the example site alone: node examples/site/main.mjs [--port 4600] [--redesigned]
import { parseArgs } from 'node:util';
import { RECORDED_ORIGIN, startSite } from './server.mjs';

try {
  const { values } = parseArgs({
    options: { port: { type: 'string', default: new URL(RECORDED_ORIGIN).port }, redesigned: { type: 'boolean' } },
  });
  const site = await startSite({ port: Number(values.port), redesigned: values.redesigned });
  console.log(`The example site is at ${site.url}. Ctrl-C stops it.`);
  if (!values.redesigned) console.log(`To ship its redesign: curl -X POST ${site.url}/redesign`);
} catch (error) {
  console.error(`${error.message}\nUsage: node examples/site/main.mjs [--port N] [--redesigned]`);
  process.exitCode = 2;
}
