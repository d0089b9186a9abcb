import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.locator('[data-test-id="search-experiment-input"]').click();
  await page.locator('[data-test-id="search-experiment-input"]').fill('delivery-times');
  await page.getByRole('link', { name: 'delivery-times' }).click();
});
