// What the learn workflow is sent and gives back. Skills, traces and notes travel as references.

import type { Measure } from '../../engine/forge/proposal.js';
import type { Breakage } from '../../engine/learning/briefing.js';
import type { Objective, Score } from '../../engine/learning/objective.js';
import type { Move } from '../../engine/shortcuts/moves.js';
import type { ArtifactRef, LearningRecord } from '../../engine/store/records.js';

export interface Limits {
  iterations: number;
  /** For each attempt. */
  turns: number;
  dollars: number;
}

export interface LearnRequest {
  skill: string;
  commit: string;
  id?: string;
  /** By default, a skill with steps is climbed. `draft` writes the contract first. */
  mode?: 'draft' | 'learn' | 'climb';
  /** Where to start from, when that is not the skill at `commit`. */
  progress?: Progress;
  /** Wait for the `confirm` signal once the contract is drafted. */
  confirm?: boolean;
  objective?: Objective;
  limits?: Partial<Limits>;
  /** Set by a heal, which pays, proves the result and proposes it. */
  heal?: Breakage & { healId: string };
}

export interface Job extends Required<Pick<LearnRequest, 'skill' | 'commit' | 'id' | 'mode' | 'objective'>> {
  limits: Limits;
  heal?: LearnRequest['heal'];
}

/** All that a later loop needs to carry on. */
export interface Progress {
  /** The skill, with its contract and the notes so far. */
  subject: ArtifactRef;
  /** The loop that got this far, whose iterations the next one continues. */
  from?: string;
  finished: number;
  best?: { judged: ArtifactRef; score: Score; subject: ArtifactRef };
  /** The shortcuts that the teacher has asked for. */
  moves: Move[];
}

/** One attempt, once the verifier has spoken. */
export interface Trial {
  number: number;
  trace: ArtifactRef;
  judged: ArtifactRef;
  passed: boolean;
  score: Score;
}

export interface Teaching {
  subject: ArtifactRef;
  hypothesis: string;
  converged: boolean;
  objection?: string;
  stuck?: string;
  costUsd: number;
  modelCalls: number;
  moves: Move[];
}

export interface Climbed {
  /** The skill with its shortcuts, when any was proved. */
  skill?: ArtifactRef;
  gain?: { moves: string[]; before: Measure; after: Measure };
  /** Why each of the other moves was not made. */
  declined: string[];
  /** The skill does not pass as it is. */
  broken?: boolean;
}

export interface Conclusion {
  outcome: Exclude<LearningRecord['status'], 'learning'>;
  reason?: string;
  published?: LearningRecord['published'];
  /** For a heal: the fix. */
  candidate?: ArtifactRef;
  climb?: Climbed['gain'];
  /** What the safety review flagged. */
  findings?: string[];
}

export interface LearnResult extends Omit<Conclusion, 'published'> {
  id: string;
  skill: string;
  iterations: number;
  costUsd: number;
  branch?: string;
  /** The pull request's address, or the file that holds a local proposal's text. */
  pullRequest?: string;
  /** For a heal's record. */
  tried: Breakage['tried'];
}

export const CONFIRM_SIGNAL = 'confirm';
/** Answers with the drafted skill while the workflow waits for `confirm`. */
export const DRAFT_QUERY = 'draft';
/** The type of an activity's failure when the user has cancelled the loop through the store. */
export const LEARNING_CANCELLED = 'LearningCancelled';
