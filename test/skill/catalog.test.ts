import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseCatalog, parseSettings, parseSkill } from '../../engine/skill/catalog.js';
import { CONTRACT, PLAYBOOK, problemsOf, shopFiles, shopSkill } from './shop.js';

const said = (contract?: string | Uint8Array, playbook?: string): string[] =>
  problemsOf(() => shopSkill(contract, playbook)).map(({ line, message }) => `${line}: ${message}`);

describe('files as people save them', () => {
  const accented = CONTRACT.replace('an order', 'a café order');
  it.each<[string, string | Uint8Array]>([
    ['a byte order mark', Buffer.from(`\ufeff${accented}`)],
    ['CRLF', accented.replaceAll('\n', '\r\n')],
    ['CR', accented.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\ufeff${accented}`, 'utf16le')],
    ['UTF-16 with no mark', Buffer.from(accented, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${accented}`, 'utf16le').swap16()],
    ['comments and a document marker', `# Ours\n---\n${accented}# End`],
    ['keys whose entries are commented out', `${accented}checks:\n#  - check: url\nschedule:\n`],
    ['a quoted number', accented.replace('version: 1', 'version: "1"')],
    ['no for false', `${accented}sandbox: no\n`],
  ])('gives the clean result for %s', (_, content) => {
    expect(shopSkill(content)).toEqual(shopSkill(accented));
  });

  it.each(['007', '1.10', 'no', 'true', '2026-03-01', '1e3', '0x1F', '12345678901234567890'])(
    'keeps %s as text',
    (text) => {
      const contract = CONTRACT.replace('A-1', text).replace(
        'expect: { status: Shipped }',
        `inputs: { order: ${text} }\n    expect: { status: ${text} }`,
      );
      const skill = shopSkill(contract, PLAYBOOK.replace('"{{inputs.order}}"', text));
      expect(skill.contract.inputs.order?.default).toBe(text);
      expect(skill.contract.samples[0]).toMatchObject({ inputs: { order: text }, expect: { status: text } });
      expect(skill.playbook.steps[1]).toMatchObject({ value: text });
    },
  );

  it('keeps a number input a number', () => {
    expect(
      shopSkill(CONTRACT.replace('default: A-1', 'type: number\n    default: 1.10')).contract.inputs.order?.default,
    ).toBe(1.1);
  });

  it('reads anchors, aliases and merge keys', () => {
    const { samples } = shopSkill(
      `${CONTRACT.replace('- name: first', '- &first\n    name: first')}  - <<: *first\n    name: second\n`,
    ).contract;
    expect(samples[1]).toMatchObject({ name: 'second', expect: { status: 'Shipped' } });
  });

  it.each<[string, string | Uint8Array, RegExp]>([
    ['Windows-1252', Buffer.from(accented, 'latin1'), /^2: .*Save the file as UTF-8/],
    ['a tab', CONTRACT.replace('  order:', '\torder:'), /^6: .*tab/],
    ['a repeated key', `${CONTRACT}goal: Again\n`, /^15: "goal" is given twice/],
    ['a merge conflict', CONTRACT.replace('goal', '<<<<<<< HEAD\ngoal'), /^2: .*merge conflict/],
    ['typographic quotes', CONTRACT.replace('A-1', '“A-1”'), /^7: .*typographic/],
    ['an unquoted cron line', `${CONTRACT}schedule:\n  cron: */5 * * * *\n`, /^16: .*needs quotes/],
    ['a later version', CONTRACT.replace('version: 1', 'version: 2'), /^1: .*Upgrade Belay/],
    ['a code fence', `\`\`\`yaml\n${CONTRACT}\`\`\``, /^1: .*code fence/],
    ['a no-break space', CONTRACT.replace('goal: ', 'goal:\u00a0'), /^2: .*no-break space/],
    ['an empty file', '', /^1: The file is empty/],
  ])('names the cause for %s', (_, content, message) => {
    expect(said(content)[0]).toMatch(message);
  });

  it('says that a placeholder and a selector need quotes', () => {
    expect(said(CONTRACT, PLAYBOOK.replace('"{{inputs.order}}"', '{{inputs.order}}'))).toEqual([
      '12: A value that starts with {{ needs quotes around it.',
    ]);
    expect(said(CONTRACT, PLAYBOOK.replace(' { role: status }', '\n          css: #status'))).toEqual([
      '19: A selector that starts with # needs quotes around it.',
    ]);
  });
});

describe('a bad skill', () => {
  it('has every problem reported at once, with file, line and a suggestion', () => {
    const problems = problemsOf(() =>
      shopSkill(`${CONTRACT}shedule: {}\nowners: 3\n`, PLAYBOOK.replace('action: fill', 'action: fil')),
    );
    expect(problems).toMatchObject([
      { file: 'skills/shop/contract.yaml', line: 15, message: 'Unknown key "shedule". Did you mean "schedule"?' },
      { file: 'skills/shop/contract.yaml', line: 16, message: 'owners must be a list, not a number.' },
      { file: 'skills/shop/playbook.yaml', line: 10, message: expect.stringContaining('Did you mean "fill"?') },
    ]);
  });

  it("does not stop the others, and another tool's skill is left alone", () => {
    const catalog = parseCatalog(
      shopFiles(CONTRACT, PLAYBOOK, { 'skills/bad/contract.yaml': '[', 'skills/theirs/SKILL.md': '# Theirs' }),
    );
    expect(catalog.skills.map(({ name }) => name)).toEqual(['shop']);
    expect(catalog.broken).toEqual(['bad']);
  });

  it('gets a suggestion for its name', () => {
    expect(() => parseSkill(shopFiles(), 'shoop')).toThrow('There is no skill named "shoop". Did you mean "shop"?');
  });

  it('is never more than a list of problems, however its text is damaged', () => {
    const damage = fc.array(
      fc.tuple(
        fc.nat(),
        fc.nat(6),
        fc.constantFrom(...'[]{}:-#&*!|>"\'\n\t ?'.split(''), '<<: ', '&a ', '*a', 'null', '__proto__', ''),
      ),
      { maxLength: 4 },
    );
    const apply = (text: string, edits: [number, number, string][]): string =>
      edits.reduce(
        (rest, [at, cut, put]) => rest.slice(0, at % rest.length) + put + rest.slice((at % rest.length) + cut),
        text,
      );
    fc.assert(
      fc.property(damage, damage, (one, two) => {
        const { skills, broken, problems } = parseCatalog(shopFiles(apply(CONTRACT, one), apply(PLAYBOOK, two)));
        expect(skills.length + broken.length).toBe(1);
        expect(problems.some(({ severity }) => severity === 'error')).toBe(broken.length === 1);
        expect(problems.every(({ file }) => file)).toBe(true);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe('limits', () => {
  const bomb = [...'bcdefgh']
    .map((name, index) => `${name}: &${name} [${Array(9).fill(`*${'abcdefg'[index]}`)}]`)
    .join('\n');
  it.each([
    ['size', `${CONTRACT}# ${'x'.repeat(600_000)}`, /larger than the limit of 512 KB/],
    ['nesting', `${CONTRACT}owners: ${'['.repeat(50)}${']'.repeat(50)}`, /more than 40 levels/],
    [
      'nesting that would overflow the stack',
      `owners: ${'['.repeat(20_000)}${']'.repeat(20_000)}`,
      /more than 40 levels/,
    ],
    ['aliases', `a: &a [x]\n${bomb}`, /more than 100 aliases/],
    ['an alias of itself', 'owners: &a [*a]', /more than 40 levels/],
  ])('refuses a file beyond the limit on %s', (_, content, message) => {
    expect(said(content).join()).toMatch(message);
  });
});

describe('settings', () => {
  const settings = (text: string): Map<string, string> => new Map([['belay.yaml', `version: 1\n${text}`]]);

  it('reads durations as milliseconds, and fills in the rest', () => {
    expect(parseSettings(settings('durations: { sync: 1.5s }')).durations).toMatchObject({
      sync: 1500,
      approval: 3_600_000,
    });
    expect(() => parseSettings(settings('durations: { sync: 30 }'))).toThrow(
      'belay.yaml:2: durations.sync must be a duration with its unit',
    );
  });

  it('refuses two config files, and one under another name', () => {
    expect(() => parseSettings(settings('').set('belay.yml', 'version: 1'))).toThrow(
      'belay.yml: Both this file and belay.yaml exist',
    );
    expect(() => parseSettings(new Map([['belay.yml', 'version: 1']]))).toThrow('Rename this file to belay.yaml');
    expect(() => shopSkill(CONTRACT, PLAYBOOK, { 'skills/shop/contract.yml': CONTRACT })).toThrow('Both this file and');
  });
});
