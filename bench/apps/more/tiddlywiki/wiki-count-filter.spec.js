import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('button', { name: 'advanced search' }).click();
  await page.getByRole('button', { name: 'Filter' }).click();
  await page.getByRole('paragraph').filter({ hasText: 'Standard System Shadows' }).getByRole('searchbox').click();
  await page.getByRole('paragraph').filter({ hasText: 'Standard System Shadows' }).getByRole('searchbox').fill('[tag[Supplier]]');
});
