import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('link', { name: 'STOP' }).click();
  await page.getByRole('link', { name: 'New test' }).click();
  await page.getByRole('textbox', { name: 'Number of users (peak' }).click();
  await page.getByRole('textbox', { name: 'Number of users (peak' }).fill('24');
  await page.getByRole('textbox', { name: 'Spawn rate (users started/' }).fill('80');
  await page.getByRole('textbox', { name: 'Host (e.g. http://www.example' }).click();
  await page.getByRole('textbox', { name: 'Host (e.g. http://www.example' }).fill('https://staging.shop.example');
  await page.getByRole('button', { name: 'Start swarming' }).click();
});
