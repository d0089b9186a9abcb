// A fresh browser context, set up with what one skill may reach and use.

import { loadAccess } from '../browser/access.js';
import { Origins } from '../browser/origins.js';
import type { Lease } from '../browser/pool.js';
import type { Stage } from '../browser/stage.js';
import { accessOf } from '../skill/access-of.js';
import type { Skill } from '../skill/skill.js';
import { originsOf } from '../skill/skill.js';

export async function leaseFor(stage: Stage, skill: Skill): Promise<Lease> {
  const access = loadAccess(stage, accessOf(skill));
  const lease = await stage.pool.acquire(skill.playbook.environment);
  try {
    await lease.allow(new Origins(originsOf(skill)));
    await lease.useAccess(access);
    const granted = skill.contract.permissions.browser ?? [];
    if (granted.length > 0) await lease.context.grantPermissions(granted);
    return lease;
  } catch (error) {
    lease.release();
    throw error;
  }
}
