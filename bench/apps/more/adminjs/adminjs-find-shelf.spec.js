import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/admin/login');
  await page.getByRole('textbox', { name: 'Email' }).click();
  await page.getByRole('textbox', { name: 'Email' }).fill('desk@example.com');
  await page.getByRole('textbox', { name: 'Password' }).click();
  await page.getByRole('textbox', { name: 'Password' }).fill('willow-Compass-19');
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.locator('.sc-dIsAE.cAqQfW').click();
  await page.locator('a').filter({ hasText: 'Library' }).click();
  await page.getByRole('link', { name: 'Books' }).click();
  await page.getByText('Filter', { exact: true }).click();
  await page.getByTestId('property-filter-title').getByRole('textbox').click();
  await page.getByTestId('property-filter-title').getByRole('textbox').fill('Maps of Nowhere');
  await page.getByRole('button', { name: 'Apply changes' }).click();
});
