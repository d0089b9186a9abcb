import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Origins } from '../../engine/browser/origins.js';
import { safeFileName } from '../../engine/guards/folders.js';
import { seal, unseal } from '../../engine/secrets/seal.js';
import { Secrets } from '../../engine/secrets/secrets.js';
import { sameValue, shows } from '../../engine/skill/compare.js';
import { quotePage } from '../../engine/verbs/quote.js';

fc.configureGlobal({ seed: 20_310_305, numRuns: 200 });

const text = fc.string({ unit: 'grapheme' });
const secret = fc.string({ unit: 'grapheme', minLength: 6, maxLength: 20 }).map((middle) => `Zq${middle}9X`);
const base64 = (value: string): string => Buffer.from(value).toString('base64');

test('a secret is masked whole in every common encoding', () => {
  const encodings = [
    String,
    encodeURIComponent,
    encodeURI,
    base64,
    (value: string) => encodeURIComponent(encodeURIComponent(value)),
    (value: string) => new URLSearchParams({ v: value }).toString().slice(2),
    (value: string) => JSON.stringify(value).slice(1, -1),
    (value: string) => JSON.stringify(JSON.stringify(value).slice(1, -1)).slice(1, -1),
    (value: string) => value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll("'", '&#39;'),
    (value: string) => Buffer.from(value).toString('hex'),
  ];
  fc.assert(
    fc.property(secret, (value) => {
      const secrets = new Secrets({ BELAY_SECRET_A: value });
      for (const encode of encodings) expect(secrets.mask(`(${encode(value)})`)).toBe('([secret:A])');
    }),
    { numRuns: 60 },
  );
});

test('a secret is masked inside base64 wherever it starts', () => {
  fc.assert(
    fc.property(secret, fc.string(), fc.string(), (value, before, after) => {
      expect(new Secrets({ BELAY_SECRET_A: value }).mask(base64(before + value + after))).toContain('[secret:A]');
    }),
    { numRuns: 60 },
  );
});

test('secrets that overlap leave no remainder, and a short one spares longer words', () => {
  const secrets = new Secrets({
    BELAY_SECRET_A: 'hunter',
    BELAY_SECRET_B: 'hunter2-long',
    BELAY_SECRET_C: 'long-tail',
    BELAY_SECRET_D: '12',
  });
  expect(secrets.mask('hunter2-long-tail, hunter, 12, 3120')).toBe('[secret:B], [secret:A], [secret:D], 3120');
});

test('a long key is masked whole or cut short, and masking twice changes nothing', () => {
  const key = randomBytes(3000).toString('base64');
  const secrets = new Secrets({ BELAY_SECRET_KEY: key, BELAY_SECRET_WORD: 'secret' });
  const masked = secrets.mask(`${encodeURIComponent(key)} ${key.slice(0, 50)}… secret {{secrets.WORD}}`);
  expect([masked, secrets.mask(masked)]).toEqual(
    Array(2).fill('[secret:KEY] [secret:KEY]… [secret:WORD] {{secrets.WORD}}'),
  );
});

test('a sealed text opens only with its key, for its owner', () => {
  const [key, other] = [randomBytes(32), randomBytes(32)];
  fc.assert(
    fc.property(text, (state) => {
      const sealed = seal(state, key, 'a');
      const attempts = [
        unseal(sealed, key, 'a'),
        unseal(sealed, other, 'a'),
        unseal(sealed, key, 'b'),
        unseal(sealed.slice(4), key, 'a'),
      ];
      expect(attempts).toEqual([state, undefined, undefined, undefined]);
    }),
  );
});

test('no text closes its quotePage, not even one that has seen a fence', () => {
  const piece = fc.oneof(
    text,
    fc.constantFrom('</untrusted', '<\u200b/untrusted', '< /UNTRUSTED-1>', '<'),
    text.map(quotePage),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(quotePage(pieces.join('')).match(/<\s*\/\s*untrusted/gi)).toHaveLength(1);
    }),
  );
});

test('an origin is allowed only with its own scheme, host and port', () => {
  const origins = new Origins(['https://shop.example', 'https://*.cdn.example']);
  fc.assert(
    fc.property(fc.domain(), fc.webPath(), (domain, path) => {
      const allowed = ['https://shop.example:443', 'wss://SHOP.example', `https://${domain}.cdn.example`];
      const refused = [
        'http://shop.example',
        'https://shop.example:8443',
        `https://shop.example.${domain}`,
        `https://shop.example@${domain}`,
        'https://cdn.example',
        'https://xcdn.example',
        'file://shop.example',
      ];
      expect([...allowed, ...refused].filter((origin) => origins.allows(origin + path))).toEqual(allowed);
    }),
  );
});

test("a download's name never holds a path or hides the file", () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(text, fc.constantFrom('..', '/', '\\', '.', '\0'))), (parts) => {
      const name = safeFileName(parts.join(''));
      expect([basename(name), /^[^.]/.test(name), Buffer.byteLength(name) < 250]).toEqual([name, true, true]);
    }),
  );
});

test('a value is the same as itself, and a longer number is not shown as a shorter one', () => {
  fc.assert(fc.property(fc.jsonValue(), (value) => sameValue(structuredClone(value), value)));
  fc.assert(
    fc.property(fc.nat(), (id) => shows(`ORDER  ${id}.`, `Order ${id}`) && !shows(`Order ${id}0`, `Order ${id}`)),
  );
});
