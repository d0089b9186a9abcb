import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.locator('input[name="username"]').click();
  await page.locator('input[name="username"]').fill('ops');
  await page.locator('input[name="password"]').click();
  await page.locator('input[name="password"]').fill('maple-Signal-73');
  await page.getByRole('button', { name: 'Login' }).click();
  await page.getByRole('link', { name: 'Queues', exact: true }).click();
  await page.getByRole('textbox', { name: '- Filter:' }).click();
  await page.getByRole('textbox', { name: '- Filter:' }).fill('email.receipts');
  await page.getByRole('textbox', { name: '- Filter:' }).press('Enter');
});
