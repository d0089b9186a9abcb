// With BELAY_BROWSER_PATH set to a full Chromium, the PDFs here meet its viewer.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fileTypeOf, isOfType } from '../../engine/replay/file-type.js';
import { click, setScene } from '../browser/scene.js';
import { redirect } from '../sites/serve.js';

const { site, browserEnv, skill, run } = await setScene();
const PDF = '%PDF-1.4\nInvoice 77\n%%EOF';
const LOGIN = '<form><input type=password></form>';
const fetching = (download = {}) => run(skill([click('Get', { expect: { download } })]));
const link = (path: string): string => `<a role=button href=${path} download>Get</a>`;

it.each([
  ['from a blob in a new tab', 'window.open(url)'],
  ['from a blob in the same tab', 'location = url'],
  ['from a blob that is revoked at once', 'window.open(url); URL.revokeObjectURL(url)'],
  ['inline', 'location = "/a.pdf"'],
  ['inline in a new tab', 'window.open("/a.pdf")'],
  ['in a frame', 'document.body.innerHTML = "<iframe src=/a.pdf></iframe>"'],
])('saves a PDF that is opened %s', async (_, opening) => {
  site.routes['/a.pdf'] = { headers: { 'content-type': 'application/pdf' }, body: PDF };
  site.routes['/'] = `<button id=get>Get</button><script>get.onclick = () => {
    const url = URL.createObjectURL(new Blob([${JSON.stringify(PDF)}], { type: 'application/pdf' })); ${opening} }</script>`;
  const { downloads, failure } = await fetching({ type: 'application/pdf' });
  expect([failure, downloads[0]?.name]).toEqual([undefined, expect.stringMatching(/\.pdf$/)]);
  expect(readFileSync(downloads[0]?.path ?? '', 'utf8')).toBe(PDF);
});

it.each([
  ['a login page under the name of a CSV file', '/report.csv', {}, 'is a login page'],
  ['a login page where HTML is expected', '/report.csv', { type: 'text/html' }, 'is a login page'],
  ['a link that leads to single sign-on', '/export', {}, 'is a web page'],
])('takes %s for no download', async (_, path, download, message) => {
  site.routes = {
    '/': link(path),
    '/report.csv': { headers: { 'content-type': 'text/csv' }, body: `<!-- portal -->\n${LOGIN}` },
    '/export': redirect('/sso'),
    '/sso': '<a href=/go>Sign in with your company</a>',
  };
  expect(await fetching(download)).toMatchObject({
    failure: { message: expect.stringContaining(message) },
    downloads: [],
  });
});

it('saves an HTML file that the site gives as one', async () => {
  site.routes = { '/': link('/report.html'), '/report.html': '<h1>Stock</h1>' };
  expect((await fetching()).downloads).toMatchObject([{ name: 'report.html', type: 'text/html' }]);
});

it.each([
  ['cars.csv', Buffer.from('BMW,3\n'), 'text/csv'],
  ['pages.csv', Buffer.from('id,body\n1,"\n<!doctype html>"'), 'text/csv'],
  ['a.xml', Buffer.from('<?xml version="1.0"?><table/>'), 'application/xml'],
  ['a.xml', Buffer.from('<?xml version="1.0"?>\n<html lang="en">'), 'text/html'],
  ['a.csv', Buffer.from('\ufeff<html>', 'utf16le'), 'text/html'],
  ['a.csv', Buffer.from('<script>location = "/login"</script>'), 'text/html'],
  ['a.bin', Buffer.from('RIFF\0\0\0\0WEBPVP8 '), 'image/webp'],
])('tells the type of %s from its content', async (name, content, type) => {
  const path = join(browserEnv.root, name);
  writeFileSync(path, content);
  expect(await fileTypeOf(path, content, name)).toBe(type);
});

it('lets a skill ask for a wider type, which no page has', () => {
  expect(isOfType('application/epub+zip', 'application/zip')).toBe(true);
  expect(isOfType('image/webp', 'application/octet-stream')).toBe(true);
  expect(isOfType('text/html', 'application/octet-stream')).toBe(false);
});
