// A small valid skill, for tests to vary.
import { type Problem, UsageError } from '../../engine/errors.js';
import { parseSkill } from '../../engine/skill/catalog.js';
import type { Files } from '../../engine/skill/files.js';
import type { Skill } from '../../engine/skill/skill.js';

export const CONTRACT = `version: 1
goal: Look up an order
url: https://shop.test/orders
origins: [https://shop.test]
inputs:
  order:
    default: A-1
output:
  type: object
  properties:
    status: { type: string }
samples:
  - name: first
    expect: { status: Shipped }
`;

export const PLAYBOOK = `version: 1
steps:
  - id: open
    intent: Open the orders
    action: navigate
    url: https://shop.test/orders
  # The field is slow to appear.
  - id: fill
    intent: Name the order
    action: fill
    target: { label: Order } # not "Orders"
    value: "{{inputs.order}}"
  - id: read
    intent: Read the status
    action: extract
    fields:
      status:
        target: { role: status }
`;

type Content = string | Uint8Array;

export function shopFiles(
  contract: Content = CONTRACT,
  playbook: Content = PLAYBOOK,
  others: Record<string, Content> = {},
): Files {
  return new Map([
    ['skills/shop/contract.yaml', contract],
    ['skills/shop/playbook.yaml', playbook],
    ...Object.entries(others),
  ]);
}

export function shopSkill(...given: Parameters<typeof shopFiles>): Skill {
  return parseSkill(shopFiles(...given), 'shop');
}

/** The problems that `work` throws. */
export function problemsOf(work: () => unknown): Problem[] {
  try {
    work();
  } catch (error) {
    if (error instanceof UsageError) return error.problems;
    throw error;
  }
  return [];
}
