// A fresh browser context, set up with what one skill may reach and use.

import { loadAccess } from '../browser/access.js';
import type { BrowserEnvironment } from '../browser/environment.js';
import { Origins } from '../browser/origins.js';
import type { Lease } from '../browser/pool.js';
import { accessOf } from '../skill/access-of.js';
import type { Skill } from '../skill/skill.js';
import { originsOf } from '../skill/skill.js';

export async function leaseFor(browserEnv: BrowserEnvironment, skill: Skill): Promise<Lease> {
  const access = loadAccess(browserEnv, accessOf(skill));
  const lease = await browserEnv.pool.acquire(skill.playbook.environment);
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
