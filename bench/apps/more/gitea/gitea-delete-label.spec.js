import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/user/login');
  await page.getByRole('textbox', { name: 'Username or Email Address *' }).click();
  await page.getByRole('textbox', { name: 'Username or Email Address *' }).fill('ops');
  await page.getByRole('textbox', { name: 'Password' }).click();
  await page.getByRole('textbox', { name: 'Password' }).fill('cedar-Lantern-58');
  await page.getByRole('button', { name: 'Sign In' }).click();
  await page.getByRole('link', { name: 'harbor/storefront', exact: true }).click();
  await page.getByRole('link', { name: 'Issues 4' }).click();
  await page.getByRole('link', { name: 'Labels' }).click();
  await page.getByRole('link', { name: 'Delete' }).nth(2).click();
  await page.getByRole('button', { name: 'Confirm' }).click();
});
