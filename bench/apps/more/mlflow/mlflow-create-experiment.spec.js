import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.locator('[data-test-id="create-experiment-button"]').click();
  await page.getByRole('textbox', { name: '* Experiment Name' }).click();
  await page.getByRole('textbox', { name: '* Experiment Name' }).fill('price-elasticity');
  await page.getByRole('button', { name: 'Create' }).click();
});
