// A skill as one readable file that needs only Node and Playwright.

import { hasTrait, type Step } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';
import { functionsFor } from './script-functions.js';
import { checkCode, comment, indent, stepCode } from './script-steps.js';
import { Expressions, member, quote } from './script-values.js';

function inputsCode({ contract, site }: Skill): string[] {
  const defaults = Object.entries(contract.inputs).map(
    ([name, input]) => `  ${quote(name)}: ${input.default === undefined ? 'undefined' : quote(String(input.default))},`,
  );
  const dates = Object.entries(contract.inputs).filter(([, { type }]) => type === 'date');
  return [
    'const { values: flags } = parseArgs({ options: { input: { type: "string", multiple: true }, approve: { type: "boolean" } } });',
    'const inputs = {',
    ...defaults,
    '};',
    'for (const [name, text] of (flags.input ?? []).map((pair) => pair.split(/=(.*)/s))) {',
    '  assert(name in inputs, "There is no input " + name + ".");',
    '  inputs[name] = text;',
    '}',
    'for (const [name, text] of Object.entries(inputs)) assert(text !== undefined, "Give --input " + name + "=VALUE.");',
    ...dates.map(
      ([name]) => `${member('inputs', name)} = day(${member('inputs', name)}, ${quote(site?.timezone ?? 'UTC')});`,
    ),
  ];
}

function taskCode({ contract, playbook, site }: Skill): string[] {
  const account = contract.account ? site?.accounts[contract.account] : undefined;
  const js = new Expressions({ ...site?.login?.secrets, ...contract.secrets }, account?.secrets);
  const checks = (early: boolean): string[] =>
    contract.checks.filter(({ when }) => (when === 'before-effect') === early).flatMap((check) => checkCode(check, js));
  const firstEffect = playbook.steps.find((step) => step.effect !== undefined);
  const gate = (step: Step): string[] => {
    if (step !== firstEffect) return [];
    const stop = [
      `console.error(${quote(`Stopped before: ${step.intent}. Pass --approve to go on.`)});`,
      'process.exitCode = 3;',
      'return output;',
    ];
    return [...checks(true), ...(contract.sandbox ? [] : ['if (!flags.approve) {', ...indent(stop), '}'])];
  };
  const login = site?.login
    ? [
        ...site.login.steps.flatMap((step) => stepCode(step, js)),
        `await ${js.locator(site.login.loggedIn)}.first().waitFor();`,
        '',
      ]
    : [];
  return [
    ...login,
    ...(hasTrait(playbook.steps[0], 'opensAddress') ? [] : ['await page.goto(start);']),
    ...playbook.steps.flatMap((step) => [...gate(step), ...stepCode(step, js), '']),
    ...checks(false),
    'return output;',
  ];
}

export function exportScript(skill: Skill): string {
  const { name, contract, playbook, site } = skill;
  const { viewport, locale, timezone: timezoneId } = playbook.environment;
  const needsPerson = [...(site?.login?.steps ?? []), ...playbook.steps].some((step) => step.actor === 'human');
  const task = indent(taskCode(skill)).join('\n');
  const engines = ['beside', 'column'].filter((engine) => task.includes(`locator("${engine}=`));
  const main = [
    ...inputsCode(skill),
    `const start = ${quote(contract.url)};`,
    ...(task.includes('downloads + ')
      ? [`const downloads = ${quote(contract.permissions.downloads ?? 'downloads')};`]
      : []),
    '',
    'async function run(context) {',
    '  const output = {};',
    ...(/\btabs\./.test(task) ? ['  const tabs = [];', '  context.on("page", (tab) => tabs.push(tab));'] : []),
    '  let page = await context.newPage();',
    ...(contract.checks.length > 0 ? ['  let value;'] : []),
    '',
    task,
    '}',
    '',
    ...engines.map((engine) => `await selectors.register("${engine}", ${engine}Engine);`),
    `const browser = await chromium.launch({ executablePath: process.env.BELAY_BROWSER_PATH${needsPerson ? ', headless: false' : ''} });`,
    'try {',
    `  const context = await browser.newContext(${quote({ viewport, locale, timezoneId, permissions: contract.permissions.browser })});`,
    '  console.log(JSON.stringify(await run(context), null, 2));',
    '} finally {',
    '  await browser.close();',
    '}',
  ].join('\n');
  const header = [
    comment(contract.goal),
    comment(`Usage: node ${name}.mjs [--input NAME=VALUE]... [--approve]`),
    comment(
      'Exported from Belay. It does not heal, limit the origins it reaches, mask secrets, or notice an unmarked effect.',
    ),
    'import assert from "node:assert";',
    ...(task.includes('oneTimeCode(') ? ['import { createHmac } from "node:crypto";'] : []),
    'import { parseArgs } from "node:util";',
    `import { chromium${engines.length > 0 ? ', selectors' : ''} } from "playwright";`,
  ].join('\n');
  return `${[header, main, ...functionsFor(main)].join('\n\n')}\n`;
}
