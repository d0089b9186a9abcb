import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('link', { name: 'Edit' }).click();
  await page.getByRole('textbox', { name: 'Number of users (peak' }).click();
  await page.getByRole('textbox', { name: 'Number of users (peak' }).fill('36');
  await page.locator('#new_spawn_rate').click();
  await page.locator('#new_spawn_rate').fill('80');
  await page.getByRole('button', { name: 'Start swarming' }).click();
});
