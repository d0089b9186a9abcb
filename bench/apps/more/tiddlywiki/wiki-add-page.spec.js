import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('button', { name: 'new tiddler' }).click();
  await page.locator('input[type="text"]').click();
  await page.locator('input[type="text"]').fill('Bicycle shed');
  await page.locator('iframe').contentFrame().getByRole('textbox', { name: 'Type the text for this tiddler' }).click();
  await page.locator('iframe').contentFrame().getByRole('textbox', { name: 'Type the text for this tiddler' }).fill('The key hangs at reception');
  await page.getByRole('button', { name: 'ok' }).click();
});
