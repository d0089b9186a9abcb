import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('textbox', { name: 'Username:' }).click();
  await page.getByRole('textbox', { name: 'Username:' }).fill('ops');
  await page.getByRole('textbox', { name: 'Password:' }).click();
  await page.getByRole('textbox', { name: 'Password:' }).fill('cedar-Lantern-58');
  await page.getByRole('button', { name: 'Sign In' }).click();
  await page.locator('[id="U:b54add8e59520a5a:0:lock:"] > .jstree-icon.jstree-ocl').click();
  await page.getByRole('link', { name: 'price-import' }).click();
  page.once('dialog', dialog => {
    console.log(`Dialog message: ${dialog.message()}`);
    dialog.accept().catch(() => {});
  });
  await page.getByRole('button', { name: 'Delete Key' }).click();
});
