// The baseline: the flow as a Playwright user would write it. Run as a script, it is what cron would start.
import { chromium } from 'playwright';
import { fieldsOf } from './site.mjs';

export const launchDirect = (executablePath) => chromium.launch({ executablePath });

export async function runDirect(browser, url, steps) {
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(url);
  for (const { label, name, kind } of fieldsOf(steps)) {
    const field = page.getByLabel(label, { exact: true });
    if (kind === 'text') await field.fill(`value ${name}`);
    else if (kind === 'select') await field.selectOption('Large');
    else await field.check();
  }
  await page.getByRole('button', { name: 'Calculate' }).click();
  const answer = await page.locator('#answer').innerText();
  return { answer, done: () => context.close() };
}

if (process.argv[1] === import.meta.filename) {
  const [executablePath, url] = process.argv.slice(2);
  const browser = await launchDirect(executablePath);
  console.log((await runDirect(browser, url, 6)).answer);
  await browser.close();
}
