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
  await page.getByRole('link', { name: 'Members' }).click();
  await page.getByTestId('action-new').click();
  await page.getByRole('textbox', { name: 'Email' }).click();
  await page.getByRole('textbox', { name: 'Email' }).fill('farah.quill@example.com');
  await page.getByRole('textbox', { name: 'Name' }).click();
  await page.getByRole('textbox', { name: 'Name' }).fill('Farah Quill');
  await page.getByRole('textbox', { name: 'Card' }).click();
  await page.getByRole('textbox', { name: 'Card' }).fill('LC-20914');
  await page.getByRole('textbox', { name: 'Town' }).click();
  await page.getByRole('textbox', { name: 'Town' }).fill('Redwick');
  await page.getByTestId('button-save').click();
});
