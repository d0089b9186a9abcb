import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('link', { name: 'Models' }).click();
  await page.locator('[data-test-id="search-box"]').click();
  await page.locator('[data-test-id="search-box"]').fill('fraud-filter');
  await page.getByRole('button', { name: 'Search' }).click();
});
