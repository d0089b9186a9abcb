// The rules of learning: which candidate to keep, when to undo a lesson, and when to stop. The learn workflow, the
// eval suite and MCP all follow them. This runs inside a workflow, so it must stay deterministic and do no I/O.
import type { Move } from '../shortcuts/moves.js';
import type { Objective, Score } from './objective.js';
import { compareScores } from './score.js';

/** One attempt with its verdict. `Candidate` is the judged skill, or a reference to it. */
export interface ScoredAttempt<Candidate> {
  judged: Candidate;
  passed: boolean;
  score: Score;
}

/** What the teacher made of an attempt. `Subject` is the skill with its notes, or a reference to it. */
export interface Advice<Subject> {
  subject: Subject;
  converged: boolean;
  objection?: string;
  stuck?: string;
  moves: Move[];
}

export interface LoopState<Subject, Candidate> {
  /** The skill, with its contract and the notes so far. */
  subject: Subject;
  /** The number of iterations that have ended. */
  finished: number;
  /** The only candidate that may be proposed, and the notes that led to it. */
  best?: { judged: Candidate; score: Score; subject: Subject };
  /** The shortcuts that the teacher has asked for. */
  moves: Move[];
}

/** The work of one iteration, which each caller does in its own way. */
export interface Learner<Subject, Attempt, Lesson> {
  attempt(number: number, subject: Subject): Promise<Attempt>;
  /** An agent over MCP has no teacher. */
  teach?(attempt: Attempt, subject: Subject, rolledBack: boolean): Promise<Lesson>;
  /** Called once the state is up to date, even if teaching failed. */
  record(attempt: Attempt, lesson: Lesson | undefined): Promise<void>;
}

export interface StudyOptions {
  iterations: number;
  objective: Objective;
  /** Stop at the first candidate that is kept, without waiting for the teacher to call convergence. */
  stopAtFirstPass: boolean;
}

/** Attempts, teaches and records once, and updates `state`. */
export async function iterate<Subject, Attempt extends ScoredAttempt<unknown>, Lesson extends Advice<Subject>>(
  learner: Learner<Subject, Attempt, Lesson>,
  state: LoopState<Subject, Attempt['judged']>,
  objective: Objective,
): Promise<Lesson | undefined> {
  const { best, subject } = state;
  const number = state.finished + 1;
  const attempt = await learner.attempt(number, subject);

  const comparison = attempt.passed ? (best ? compareScores(attempt.score, best.score, objective) : -1) : 1;
  const rolledBack = best !== undefined && comparison > 0;
  if (rolledBack) state.subject = best.subject;

  let lesson: Lesson | undefined;
  try {
    lesson = await learner.teach?.(attempt, state.subject, rolledBack);
    state.subject = lesson?.subject ?? state.subject;
    state.moves = [...new Set([...state.moves, ...(lesson?.moves ?? [])])];
    return lesson;
  } finally {
    // The teacher's opinion can fail a candidate. It cannot pass one.
    if (comparison < 0 && !lesson?.objection) state.best = { judged: attempt.judged, score: attempt.score, subject };
    state.finished = number;
    await learner.record(attempt, lesson);
  }
}

/** Iterates until there is a candidate that is good enough. Returns the teacher's reason, if it gave up. */
export async function study<Subject, Attempt extends ScoredAttempt<unknown>, Lesson extends Advice<Subject>>(
  learner: Learner<Subject, Attempt, Lesson>,
  state: LoopState<Subject, Attempt['judged']>,
  { iterations, objective, stopAtFirstPass }: StudyOptions,
): Promise<string | undefined> {
  for (let left = iterations; left > 0; left--) {
    const lesson = await iterate(learner, state, objective);
    if (lesson?.stuck) return lesson.stuck;
    if (state.best && (lesson?.converged || stopAtFirstPass)) break;
  }
  return undefined;
}
