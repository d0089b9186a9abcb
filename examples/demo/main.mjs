// `npm start`: the whole loop on the example site, with no account and no key. With --once, it exits at the end.
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { paint } from '../../dist/interfaces/cli/output.js';
import { startSite } from '../site/server.mjs';
import { STAGES } from './story.mjs';
import { BELAY, openWorkspace } from './workspace.mjs';

function readOptions() {
  try {
    return parseArgs({ options: { once: { type: 'boolean' }, port: { type: 'string', default: '0' } } }).values;
  } catch (error) {
    console.error(`${error.message}\nUsage: npm start -- [--once] [--port N]`);
    process.exit(2);
  }
}

function quote(title, text) {
  const colourOf = (line) => (text.startsWith('diff') && { '+': 'green', '-': 'red' }[line[0]]) || undefined;
  const lines = text
    .trimEnd()
    .split('\n')
    .map((line) => `    ${paint('dim', '│')} ${colourOf(line) ? paint(colourOf(line), line) : line}`);
  console.log(`\n    ${paint('bold', title)}\n${lines.join('\n')}`);
}

function whereToLook({ dashboard, heal, temporalUi, site, workspace }) {
  const places = {
    Dashboard: dashboard,
    'The heal': `${dashboard}/heals/${encodeURIComponent(heal.id)}`,
    Temporal: temporalUi,
    'The site': site.url,
    Repository: workspace.root,
    Commands: `cd ${workspace.root} && node ${BELAY} status`,
  };
  const lines = Object.entries(places).flatMap(([name, place]) => (place ? [`  ${name.padEnd(11)} ${place}`] : []));
  return `\n${lines.join('\n')}\n\nTo see an approval, open book-collection on the dashboard and press "Run now".\nCtrl-C stops everything and removes the repository.`;
}

const options = readOptions();
const started = Date.now();
const stopping = new AbortController();
const INTERRUPTED = new Error('Interrupted.');
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort(INTERRUPTED));
// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => stopping.abort(INTERRUPTED));
const stopped = once(stopping.signal, 'abort').then(() => Promise.reject(stopping.signal.reason));
stopped.catch(() => {});

const demo = {
  port: options.port,
  site: await startSite(),
  workspace: openWorkspace(),
  signal: stopping.signal,
  fail: (error) => stopping.abort(error),
  note: (text) => console.log(`    ${text}`),
  quote,
};
let finished = false;
try {
  for (const [index, [title, stage]] of Object.entries(STAGES).entries()) {
    console.log(`\n${paint('bold', `${index + 1}. ${title}`)}`);
    await Promise.race([stage(demo), stopped]);
  }
  finished = true;
  console.log(`\n${paint('green', `Every stage passed, in ${Math.round((Date.now() - started) / 1000)} s.`)}`);
  if (!options.once) {
    console.log(whereToLook(demo));
    await stopped;
  }
} catch (error) {
  if (error !== INTERRUPTED) console.error(`\n${paint('red', 'The demo failed.')} ${error.message}`);
  process.exitCode = error !== INTERRUPTED ? 1 : finished ? 0 : 130;
} finally {
  await demo.workspace.close();
  await demo.site.close();
}
