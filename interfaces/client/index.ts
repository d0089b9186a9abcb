// What `import … from 'belay-skills'` gives.
export type { FleetStatus, SkillHealth, SkillStatus } from '../../activities/status.js';
export { type Problem, SetupError, UsageError } from '../../engine/errors.js';
export type { Inputs, Output } from '../../engine/skill/contract.js';
export type { Health } from '../../worker/health.js';
export type { RunPlan, RunResult, SampleResult, SyncResult } from '../../workflows/messages.js';
export { connect } from './belay.js';
export { type Browser, type BrowserOptions, openBrowser } from './browser.js';
export type * from './types.js';
