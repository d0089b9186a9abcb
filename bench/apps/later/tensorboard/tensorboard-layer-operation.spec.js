import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('tab', { name: 'GRAPHS' }).click();
  await page.locator('#input-8').getByLabel('', { exact: true }).click();
  await page.getByRole('option', { name: 'current/wide' }).click();
  await page.locator('g:nth-child(2) > .nodeshape > .nodecolortarget').click();
});
