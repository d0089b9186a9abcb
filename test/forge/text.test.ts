import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { identityOf } from '../../engine/forge/changes.js';
import { diffLines, prose } from '../../engine/forge/markdown.js';
import type { Proposal } from '../../engine/forge/proposal.js';
import { bodyOf, type Placement, titleOf } from '../../engine/forge/text.js';
import type { Step } from '../../engine/skill/playbook.js';
import type { Skill } from '../../engine/skill/skill.js';
import { FILES, fixOn, retargeted } from './project.js';

const heal = fixOn(FILES, '5e1f00d'.padEnd(40, '0'));
const placement: Placement = {
  forge: 'github',
  branch: 'belay/heal/quote',
  defaultBranch: 'main',
  screenshots: { before: 'before.jpg', after: 'after.jpg' },
};
const body = (changes: Partial<Proposal>) => bodyOf({ ...heal, ...changes }, placement);
const withSteps = (skill: Skill, ...steps: Step[]): Skill => ({
  ...skill,
  playbook: { ...skill.playbook, steps: [...skill.playbook.steps, ...steps] },
});

/** What Markdown would still interpret, by CommonMark's rules for fences and code spans. */
const outsideCode = (text: string) =>
  text.replace(/^```\w*\n[\s\S]*?\n```$/gm, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');

const pieces = [
  '@octocat',
  '#12',
  'GH-3',
  '`',
  '``',
  '\n```\n',
  '"',
  ' ',
  '\n',
  '\r',
  '<img src=x>',
  '<!--',
  '[a](b)',
  '*',
  '_',
  '\\',
  '|',
  '&#64;',
  'www.a.example',
  ':smile:',
  '\u202e',
  '$',
  'word',
  '.',
];
const pageText = fc
  .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 14 })
  .map((parts) => parts.join(''));

describe("the pull request's text", () => {
  it('says on its first screen what broke, the change, the proof and the risks', async () => {
    const text = `# ${titleOf(heal)}\n\n${body({ tried: [{ rung: 're-anchor', summary: 'One button stands where the old one stood, with no close rival' }] })}\n`;
    expect(text.slice(0, text.indexOf('### Screenshots')).split('\n').length).toBeLessThan(30);
    await expect(text).toMatchFileSnapshot('heal.snapshot.txt');
  });

  it('warns of every change to origins, secrets, scripts and effects, and of untested steps', () => {
    const after = withSteps(
      heal.after,
      { id: 'away', intent: 'Open the partner', action: 'navigate', url: 'https://partner.example/x' },
      { id: 'pin', intent: 'Enter the PIN', action: 'fill', target: { label: 'PIN' }, value: '{{secrets.PIN}}' },
      { id: 'js', intent: 'Scroll', action: 'script', source: '() => scroll(0, 9)' },
      { id: 'book', intent: 'Book', action: 'click', target: { text: 'Book' }, effect: 'booking' },
    );
    const text = body({
      after,
      proof: { ...heal.proof, untested: ['book'] },
      findings: [{ message: 'A note reads like an order' }],
    });
    expect(text.match(/^> .*/gm)).toEqual([
      '> [!WARNING]',
      '> - **Origins:** It now opens `https://partner.example`.',
      '> - **Secrets:** Step 6 (`pin`), which uses the secret `PIN`, is new.',
      '> - **Scripts:** Step 7 (`js`), which runs a script in the page, is new.',
      '> - **Effects:** Step 8 (`book`), which has the effect `booking`, is new.',
      '> - **Not tested:** Step 8 (`book`) was not run, as a proof stops before effects, **and this proposal changes it**.',
      '> - **Flagged:** A note reads like an order.',
    ]);
    expect(text).not.toMatch(/No change to|No step was left/);
  });

  it('always gives a cause, and does not repeat an intent that only restates its step', () => {
    const steps = heal.after.playbook.steps.map((step) =>
      step.id === 'submit' ? { ...step, intent: 'Click "See prices"' } : step,
    );
    const text = body({
      reason: heal.failure?.message,
      after: { ...heal.after, playbook: { ...heal.after.playbook, steps } },
    });
    expect(text).toContain('**Why:** The site has changed.');
    expect(text).toContain('# Step 3: submit\n- Click');
  });

  it('does not claim that the old version fails when it did not', () => {
    expect(body({ proof: { ...heal.proof, oldFails: false } })).toContain('did not fail on demand');
  });

  it('presents a new skill, a climb and a shared login each in its own terms', () => {
    expect(body({ kind: 'new-skill', before: undefined, costUsd: 0.42 })).toMatch(
      /is a new skill[\s\S]*may reach `https:\/\/ship.example`[\s\S]*\$0\.42[\s\S]*git rm -r/,
    );
    const climb = {
      moves: ['Use the API'],
      before: { route: 'ui', steps: 4, medianMs: 900 },
      after: { route: 'api', steps: 1, medianMs: 12 },
    };
    expect(body({ kind: 'climb', climb })).toContain('| Proposed | api | 1 | 12 ms |');
    const site = (name: string): Skill => ({
      ...heal.after,
      contract: { ...heal.after.contract, site: 'ship' },
      site: {
        origins: [],
        accounts: {},
        login: {
          secrets: {},
          loggedIn: { text: 'Hi' },
          steps: [{ id: 'submit', intent: 'Log in', action: 'click', target: { text: name } }],
        },
      },
    });
    const login = {
      kind: 'login',
      before: site('Log in'),
      after: site('Sign in'),
      affected: ['a', 'b'],
    } satisfies Partial<Proposal>;
    expect(titleOf({ ...heal, ...login })).toBe('Fix the login of ship: retarget the step submit');
    expect(body(login)).toMatch(/serves 2 skills[\s\S]*# Login step 1[\s\S]*\+ Click .*"Sign in"/);
  });

  it('lets no text from a page become markup, a mention or a link', () => {
    fc.assert(
      fc.property(pageText, (text) => {
        expect(outsideCode(prose(text))).not.toMatch(/[@#<>[\]*_\\|&`$\n\r\u202e]|GH-\d|www\.\w|:\w+:/);
        expect(diffLines('+', text)).toMatch(/^(\+ .*(\n|$))*$/);
      }),
      { seed: 1, numRuns: 2000 },
    );
    fc.assert(
      fc.property(pageText, (text) => {
        const hostile = body({
          after: retargeted(heal.after, text),
          reason: text,
          hint: text,
          rung: text,
          findings: [{ message: text }],
          failure: { kind: 'check', message: text },
          tried: [{ rung: text, summary: text }],
          proof: { ...heal.proof, samples: [text], untested: [text] },
        });
        expect(outsideCode(hostile)).not.toMatch(/@|#\d|<|\[a\]/);
        expect(hostile.match(/^(###|```)/gm)).toHaveLength(10);
      }),
      { seed: 2, numRuns: 300 },
    );
  });

  it("stays within GitHub's limit, and keeps its proof and commands, however much there is to say", () => {
    const long = '@a ` '.repeat(5000);
    const many = <T>(make: (n: number) => T) => Array.from({ length: 300 }, (_, n) => make(n));
    const steps = many(
      (n): Step => ({ id: `s${n}`, intent: long, action: 'script', source: `{{secrets.S${n}}} ${long}`, effect: long }),
    );
    const text = body({
      after: withSteps(heal.after, ...steps),
      reason: long,
      hint: long,
      affected: many(() => long),
      findings: many(() => ({ message: long })),
      tried: many(() => ({ rung: long, summary: long })),
      proof: { ...heal.proof, samples: many(() => long), untested: steps.map(({ id }) => id) },
    });
    expect(text.length).toBeLessThan(60_000);
    expect(text).toMatch(/more changes: see the files[\s\S]*passed 6 of 6[\s\S]*Roll back/);
  });
});

describe("a fix's identity", () => {
  it('ignores wording and dates, and tells different targets and expectations apart', () => {
    const mapped = (change: Partial<Step>, skill = heal.after): Skill => ({
      ...skill,
      playbook: {
        ...skill.playbook,
        verifiedAt: '2026-04-01',
        steps: skill.playbook.steps.map((step) => ({ ...step, ...change }) as Step),
      },
    });
    const of = (after: Skill) => identityOf({ ...heal, after });
    expect(of(mapped({ intent: 'Reworded' }))).toBe(identityOf(heal));
    expect(of(retargeted(heal.after, 'Other'))).not.toBe(identityOf(heal));
    expect(of(mapped({ expect: { text: 'A' } }, heal.before))).not.toBe(
      of(mapped({ expect: { text: 'B' } }, heal.before)),
    );
  });
});
