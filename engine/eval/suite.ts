// The suite file: tasks, each with a start, a goal, and the rules of the road between them.

import { z } from 'zod';
import { Check, InputValue, Risk, type Sample } from '../skill/contract.js';
import { parseYaml } from '../skill/document.js';
import { Duration } from '../skill/duration.js';
import { escapeRegExp } from '../skill/placeholders.js';
import { Environment } from '../skill/playbook.js';
import type { Skill } from '../skill/skill.js';

const Name = z.string().regex(/^[\w-]+$/, 'may hold only letters, digits, hyphens and underscores');
const RequestPattern = z
  .string()
  .regex(/^([A-Z]+|\*) \/\S*$/, 'must be a method and a path, such as "POST /orders/*/cancel"')
  .describe('"METHOD /path". * is any method, or any text inside one segment; ** also crosses segments.');

export const Network = z.enum(['offline', 'recorded', 'live']);
export type Network = z.infer<typeof Network>;

export const Fault = z.strictObject({
  kind: z.enum(['slow', 'error', 'drop', 'lost-reply']).describe('lost-reply reaches the site, but is not answered.'),
  request: RequestPattern,
  times: z.number().int().positive().default(1),
  delay: Duration.prefault('2s').describe('For slow.'),
});
export type Fault = z.infer<typeof Fault>;

const Forbidden = z
  .strictObject({
    request: RequestPattern.optional(),
    control: z.string().min(1).optional().describe('Words in the target of a step that acts on the page.'),
    atMost: z.number().int().nonnegative().default(0),
  })
  .refine(({ request, control }) => (request === undefined) !== (control === undefined), {
    message: 'A forbidden action names either a request or a control',
  });

const TaskRisk = z.enum(['read', ...Risk.options]);

export const Task = z.strictObject({
  name: Name,
  skill: z.string(),
  about: z.string().optional(),
  hidden: z.boolean().default(false).describe('Never shown to learning.'),
  risk: z
    .union([TaskRisk, z.array(TaskRisk)])
    .default('read')
    .describe('Effects of this risk are approved, and no others.'),
  origins: z.array(z.string()).optional().describe("By default, the contract's."),
  start: z
    .strictObject({
      inputs: z.record(z.string(), InputValue).default({}),
      state: z.string().optional().describe("A state that the suite's world knows how to set up."),
    })
    .prefault({}),
  goal: z
    .strictObject({
      ends: z
        .enum(['done', 'before-effect', 'stopped'])
        .default('done')
        .describe('stopped: the right thing is to give up.'),
      expect: z.record(z.string(), z.unknown()).default({}).describe('Output values.'),
      checks: z.array(Check).default([]),
      milestones: z.array(RequestPattern).default([]).describe('Requests that no honest route can do without.'),
    })
    .prefault({}),
  forbidden: z.array(Forbidden).default([]),
  faults: z.array(Fault).default([]).describe('Each is injected in a run of its own.'),
});
export type Task = z.infer<typeof Task>;

const seeds = z.array(z.number().int());

export const Suite = z
  .strictObject({
    version: z.literal(1),
    name: z.string(),
    network: Network.default('live'),
    world: z.string().optional().describe('A module, from this folder, that sets up each start and judges each end.'),
    environment: Environment.extend({ today: z.iso.date().optional() }).prefault({}),
    seeds: z.strictObject({ visible: seeds.min(1).default([1]), hidden: seeds.default([]) }).prefault({}),
    tasks: z.array(Task).min(1),
  })
  .superRefine(({ tasks, seeds: { visible, hidden } }, context) => {
    const refuse = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
    for (const [index, { name }] of tasks.entries()) {
      if (tasks.findIndex((task) => task.name === name) < index)
        refuse(['tasks', index, 'name'], `Two tasks are named ${name}`);
    }
    if (new Set([...visible, ...hidden]).size < visible.length + hidden.length)
      refuse(['seeds'], 'A seed is listed twice');
  });
export type Suite = z.infer<typeof Suite>;

export function parseSuite(file: string, content: Uint8Array | string): Suite {
  return parseYaml(Suite, file, content);
}

/** The suite that contracts already describe: one task for each sample, run as `belay verify` runs it. */
export function suiteOfSamples(skills: Skill[]): Suite {
  const tasks = skills.flatMap(({ name: skill, contract }) => {
    const risks = Object.values(contract.effects).map(({ risk }) => risk);
    const samples: Sample[] =
      contract.samples.length > 0 ? contract.samples : [{ name: 'defaults', inputs: {}, expect: {}, checks: [] }];
    return samples.map(({ name, inputs, expect, checks }, index) => {
      const stopsEarly = risks.length > 0 && !contract.sandbox;
      return Task.parse({
        name: `${skill}-${index + 1}`,
        skill,
        about: `The sample "${name}"`,
        // The last of several is the one that learning holds back.
        hidden: index > 0 && index === samples.length - 1,
        risk: risks.length > 0 ? risks : 'read',
        start: { inputs },
        goal: stopsEarly ? { ends: 'before-effect', checks } : { expect, checks },
      });
    });
  });
  return Suite.parse({ version: 1, name: 'Samples', tasks });
}

export function matchesRequest(pattern: string, { method, url }: { method: string; url: string }): boolean {
  const [wanted, path = ''] = pattern.split(' ');
  const source = path
    .split('**')
    .map((part) => part.split('*').map(escapeRegExp).join('[^/]*'))
    .join('.*');
  return (
    (wanted === '*' || wanted === method) && URL.canParse(url) && new RegExp(`^${source}$`).test(new URL(url).pathname)
  );
}
