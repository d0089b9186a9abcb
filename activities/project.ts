import type { Logger } from 'pino';
import type { Alerts } from '../engine/alerts/alerts.js';
import type { BrowserEnvironment } from '../engine/browser/environment.js';
import type { Forge } from '../engine/forge/proposal.js';
import type { Repository } from '../engine/forge/repository.js';
import type { Settings } from '../engine/skill/settings.js';
import type { Skill } from '../engine/skill/skill.js';
import type { Store } from '../engine/store/store.js';
import type { Names } from '../workflows/names.js';
import type { Roster } from './roster.js';

/** The user's repository, and everything that one process keeps open for it. Activities are made from it. */
export interface Project {
  readonly root: string;
  readonly stateDir: string;
  readonly env: NodeJS.ProcessEnv;
  /** From the working tree, as it was when the process started. Skills and sites come from commits. */
  readonly settings: Settings;
  readonly names: Names;
  readonly repository: Repository;
  readonly store: Store;
  readonly alerts: Alerts;
  readonly log: Logger;
  /** Loads Playwright on first use. */
  browserEnv(): Promise<BrowserEnvironment>;
  /** @deprecated Use `browserEnv`. */
  stage(): Promise<BrowserEnvironment>;
  forge(): Promise<Forge>;
  /** Throws a UsageError if there is no such skill, or its files are bad. Callers share the result: do not change it. */
  skillAt(commit: string, name: string): Promise<Skill>;
  rosterAt(commit: string): Promise<Roster>;
  close(): Promise<void>;
}
