import type { HealRecord } from '../../engine/store/records.js';

/** A heal that needs a person has not ended: the skill is still broken. */
export function hasEnded({ status }: Pick<HealRecord, 'status'>): boolean {
  return status === 'healthy' || status === 'merged' || status === 'withdrawn';
}
