import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('tab', { name: 'TEXT' }).click();
  await page.getByRole('textbox', { name: 'Write a regex to filter runs' }).click();
  await page.getByRole('textbox', { name: 'Write a regex to filter runs' }).fill('finetune-final');
});
