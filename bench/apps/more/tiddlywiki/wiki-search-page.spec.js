import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('searchbox').click();
  await page.getByRole('searchbox').fill('Expense limits');
  await page.getByRole('link', { name: 'Expense limits' }).first().click();
});
