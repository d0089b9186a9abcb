import { Ajv } from 'ajv';
import { diffLines } from 'diff';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { parseSettings, parseSkill } from '../../engine/skill/catalog.js';
import { diffPlaybooks } from '../../engine/skill/diff.js';
import { schemaFiles } from '../../engine/skill/json-schemas.js';
import { renderManual } from '../../engine/skill/manual.js';
import type { Step } from '../../engine/skill/playbook.js';
import type { Skill } from '../../engine/skill/skill.js';
import { siteFiles, skillFiles } from '../../engine/skill/write.js';
import { CONTRACT, PLAYBOOK, shopFiles, shopSkill } from './shop.js';

const PLAYBOOK_FILE = 'skills/shop/playbook.yaml';
const changedLines = (before: string, after = ''): string[] =>
  diffLines(before, after).flatMap(({ added, removed, value }) =>
    added || removed ? `${added ? '+' : '-'}${value.trim()}` : [],
  );
const withSteps = (skill: Skill, steps: Step[]): Skill => ({ ...skill, playbook: { ...skill.playbook, steps } });
const text = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 12 }),
  fc
    .array(
      fc.constantFrom(
        '007',
        'no',
        'null',
        '~',
        ' ',
        '\n',
        '\r',
        '\t',
        '#',
        ': ',
        '"',
        '“',
        '”',
        '*',
        '- ',
        '\u00a0',
        '---',
        ']',
      ),
      { maxLength: 4 },
    )
    .map((parts) => parts.join('')),
);
const steps = fc.uniqueArray(
  fc.record({
    id: fc.constantFrom('open', 'fill', 'read', 'a', 'b'),
    intent: text,
    action: fc.constant('select' as const),
    target: fc.record({ name: text }),
    value: text,
  }),
  { selector: ({ id }) => id, minLength: 1 },
);

describe('writing a skill', () => {
  it.each([
    ['its own layout', PLAYBOOK],
    ['CRLF', PLAYBOOK.replaceAll('\n', '\r\n')],
    ['unindented lists', PLAYBOOK.replace(/^ {2}/gm, '')],
    [
      'odd spacing',
      PLAYBOOK.replace('action: navigate', 'action:   navigate    # first').replace(
        '{ role: status }',
        '{role: status}',
      ),
    ],
  ])('changes only the repaired line of a playbook with %s', (_, playbook) => {
    const skill = shopSkill(CONTRACT, playbook);
    Object.assign(skill.playbook.steps[1] ?? {}, { target: { label: 'Reference' } });
    expect(changedLines(playbook, skillFiles(skill, shopFiles(CONTRACT, playbook)).get(PLAYBOOK_FILE))).toEqual([
      '-target: { label: Order } # not "Orders"',
      '+target: { label: Reference } # not "Orders"',
    ]);
  });

  it('keeps a comment with its step when another is put before it', () => {
    const skill = shopSkill();
    skill.playbook.steps.splice(1, 0, { id: 'close', intent: 'Close', action: 'click', target: { name: 'Close' } });
    expect(skillFiles(skill, shopFiles()).get(PLAYBOOK_FILE)).toContain(
      '  # The field is slow to appear.\n  - id: fill\n',
    );
  });

  it('does not let an edit reach another step through an alias', () => {
    const playbook = PLAYBOOK.replace('{ label: Order }', '&field { label: Order }').replace(
      '{ role: status }',
      '*field',
    );
    const skill = shopSkill(CONTRACT, playbook);
    Object.assign(skill.playbook.steps[1] ?? {}, { target: { label: 'Reference' } });
    expect(shopSkill(CONTRACT, skillFiles(skill, shopFiles(CONTRACT, playbook)).get(PLAYBOOK_FILE)).playbook).toEqual(
      skill.playbook,
    );
  });

  it('never rewrites a contract, and writes nothing when nothing changed', () => {
    const skill = shopSkill();
    const files = new Map([...shopFiles(), ...skillFiles(skill, shopFiles())]);
    expect(skillFiles(skill, files).size).toBe(0);
    expect([...skillFiles({ ...skill, contract: { ...skill.contract, goal: 'Other' } }, files).keys()]).toEqual([
      'skills/shop/SKILL.md',
    ]);
  });

  it('reads back what it wrote, afresh or over an old file', () => {
    fc.assert(
      fc.property(steps, fc.boolean(), (next, afresh) => {
        const skill = withSteps(shopSkill(), next);
        const previous = afresh ? new Map() : shopFiles();
        expect(parseSkill(new Map([...previous, ...skillFiles(skill, previous)]), 'shop')).toEqual(skill);
      }),
      { seed: 2, numRuns: 300 },
    );
  });

  it("changes only the steps of a site's login", () => {
    const settings = `version: 1 # ours
sites:
  shop:
    login:
      loggedIn: { text: Account }
      steps:
        - { id: go, intent: Log in, action: click, target: { name: Log in } }
`;
    const files = new Map([['belay.yaml', settings]]);
    const site = parseSettings(files).sites.shop;
    Object.assign(site?.login?.steps[0] ?? {}, { target: { name: 'Sign in' } });
    expect(site && siteFiles('shop', site, files)).toEqual(
      new Map([['belay.yaml', settings.replace('name: Log in', 'name: Sign in')]]),
    );
  });
});

describe('SKILL.md', () => {
  it('has frontmatter that the Agent Skills specification allows, whatever the goal', () => {
    fc.assert(
      fc.property(text, fc.constantFrom(1, 400), (goal, times) => {
        const skill = shopSkill();
        const [, head = ''] = renderManual({
          ...skill,
          contract: { ...skill.contract, goal: goal.repeat(times) },
        }).split('---');
        const { name, description, ...rest } = parse(head);
        expect([name, Object.keys(rest)]).toEqual(['shop', ['compatibility', 'metadata']]);
        expect(description).toMatch(/^.{1,1024}$/s);
      }),
      { seed: 3, numRuns: 100 },
    );
  });

  it('tells an agent each step, and warns before an effect', () => {
    const playbook = `${PLAYBOOK}  - { id: buy, intent: Order it, action: click, target: { role: button, name: Buy }, effect: order }\n`;
    const manual = renderManual(shopSkill(`${CONTRACT}effects: { order: { risk: order } }\n`, playbook));
    expect(manual.match(/(?<=^## ).*/gm)).toEqual([
      'Purpose',
      'When to use',
      'Fast path',
      'Workflow',
      'Gotchas',
      'Recovery',
      'Output',
    ]);
    expect(manual).toContain('2. Name the order: Fill the field labelled "Order" with "{{inputs.order}}".');
    expect(manual).toContain('4. Order it: Click the "Buy" button. **This has a real effect (order).');
  });
});

describe('the difference of two playbooks', () => {
  it('is empty only for equal steps, and names each step once', () => {
    fc.assert(
      fc.property(steps, steps, (before, after) => {
        const changes = diffPlaybooks({ steps: before }, { steps: after });
        const ids = (kind: string): string[] => changes.filter((change) => change.kind === kind).map(({ id }) => id);
        expect(diffPlaybooks({ steps: before }, { steps: structuredClone(before) })).toEqual([]);
        expect(new Set(changes.map(({ id }) => id)).size).toBe(changes.length);
        expect(before.length + ids('added').length - ids('removed').length).toBe(after.length);
        expect(diffPlaybooks({ steps: before }, { steps: before.toReversed() })).toHaveLength(before.length - 1);
      }),
      { seed: 4, numRuns: 100 },
    );
  });
});

describe('the JSON Schemas', () => {
  it('accept written files and refuse a misspelt key, as an editor would', () => {
    const files = skillFiles(shopSkill());
    const schemas = schemaFiles('.belay/schemas');
    for (const format of ['contract', 'playbook']) {
      const written = files.get(`skills/shop/${format}.yaml`) ?? '';
      const accepts = new Ajv({ strict: false }).compile(
        JSON.parse(schemas.get(/\$schema=\.\.\/\.\.\/(.*)/.exec(written)?.[1] ?? '') ?? ''),
      );
      expect([accepts(parse(written)), accepts(parse(written.replace(/goal:|label:/, 'gaol:')))]).toEqual([
        true,
        false,
      ]);
    }
  });
});
