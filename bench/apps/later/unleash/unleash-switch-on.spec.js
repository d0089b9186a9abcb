import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('link', { name: 'gift-cards' }).click();
  await page.getByText('Disabled').click();
});
