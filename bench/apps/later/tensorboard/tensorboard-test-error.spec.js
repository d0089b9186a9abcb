import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('textbox', { name: 'Write a regex to filter runs' }).click();
  await page.getByRole('textbox', { name: 'Write a regex to filter runs' }).fill('dropout');
  await page.getByRole('textbox', { name: 'Filter tags (regular' }).click();
  await page.getByRole('textbox', { name: 'Filter tags (regular' }).fill('test_error');
  await page.locator('tf-scalar-card').filter({ hasText: 'test_error' }).locator('.component.selection-box-layer > .content').hover();
});
