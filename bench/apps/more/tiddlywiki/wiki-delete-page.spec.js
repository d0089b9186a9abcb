import { test, expect } from '@playwright/test';

test('test', async ({ page }) => {
  await page.goto('http://127.0.0.1:4500/');
  await page.getByRole('searchbox').click();
  await page.getByRole('searchbox').fill('Summer party');
  await page.getByRole('link', { name: 'Summer party' }).first().click();
  await page.getByRole('button', { name: 'more' }).nth(1).click();
  page.once('dialog', dialog => {
    console.log(`Dialog message: ${dialog.message()}`);
    dialog.accept().catch(() => {});
  });
  await page.getByRole('button', { name: 'delete' }).click();
});
