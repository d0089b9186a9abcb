import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('checkbox', { name: 'Ignore outliers in chart' }).click();
  await page.getByLabel('', { exact: true }).click();
  await page.getByRole('option', { name: 'descending' }).click();
  await page.getByRole('textbox', { name: 'Filter tags (regular' }).click();
  await page.getByRole('textbox', { name: 'Filter tags (regular' }).fill('test_precision');
  await page.locator('tf-scalar-card').filter({ hasText: 'test_precision' }).locator('.component.selection-box-layer > .content').hover();
});
