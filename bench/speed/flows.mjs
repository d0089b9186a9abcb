// One Chrome Recorder file for each flow: Belay imports it, and Puppeteer Replay plays it.
import { createRequire } from 'node:module';
import { adopt } from '../../dist/engine/import/adopt.js';
import { convertRecording } from '../../dist/engine/import/convert.js';
import { installCorpus } from '../drift/install.mjs';
import { fieldsOf } from './site.mjs';

export function recordingOf(url, steps) {
  const fields = fieldsOf(steps).map(({ name, label, kind }) => {
    const selectors = [[`aria/${label}`], [`#${name}`]];
    if (kind === 'checkbox') return { type: 'click', selectors, offsetX: 5, offsetY: 5 };
    return { type: 'change', selectors, value: kind === 'select' ? 'Large' : `value ${name}` };
  });
  const send = { type: 'click', selectors: [['aria/Calculate'], ['button']], offsetX: 5, offsetY: 5 };
  const navigates = url.endsWith('/app') ? {} : { assertedEvents: [{ type: 'navigation' }] };
  return {
    title: 'Estimate',
    steps: [
      { type: 'navigate', url },
      ...fields,
      { ...send, ...navigates },
      { type: 'waitForElement', selectors: [['#answer']] },
    ],
  };
}

export async function importFlow(browserEnv, name, recording) {
  const draft = await convertRecording(`${name}.json`, JSON.stringify(recording), {
    name,
    outputs: { answer: '#answer' },
  });
  return (await adopt(browserEnv, draft)).skill;
}

export async function launchPuppeteer(executablePath) {
  installCorpus();
  const require = createRequire(new URL('../drift/', import.meta.url));
  const { createRunner, parse, PuppeteerRunnerExtension } = require('@puppeteer/replay');
  const browser = await require('puppeteer-core').launch({ executablePath, args: ['--no-sandbox'] });
  return {
    close: () => browser.close(),
    async run(recording) {
      const context = await browser.createBrowserContext();
      const page = await context.newPage();
      await (await createRunner(parse(recording), new PuppeteerRunnerExtension(browser, page))).run();
      return { answer: await page.$eval('#answer', (element) => element.innerText), done: () => context.close() };
    },
  };
}
