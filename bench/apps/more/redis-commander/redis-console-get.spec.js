import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('textbox', { name: 'Username:' }).click();
  await page.getByRole('textbox', { name: 'Username:' }).fill('ops');
  await page.getByRole('textbox', { name: 'Password:' }).click();
  await page.getByRole('textbox', { name: 'Password:' }).fill('cedar-Lantern-58');
  await page.getByRole('button', { name: 'Sign In' }).click();
  await page.locator('[id="_readline_input"]').click();
  await page.locator('[id="_readline_input"]').fill('GET stock:kettle');
  await page.locator('[id="_readline_input"]').press('Enter');
});
