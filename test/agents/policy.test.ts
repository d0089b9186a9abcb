import { expect, test } from 'vitest';
import { type Advice, type LoopState, study } from '../../engine/learning/policy.js';

/** An attempt passes if it has `retries`. The rest is what the teacher says of it, or the error that it throws. */
type Round = Partial<Advice<string>> & { retries?: number; error?: Error };

async function studied(rounds: Round[], stopAtFirstPass = false) {
  const state: LoopState<string, number> = { subject: 'notes', finished: 0, moves: [] };
  const recorded: number[] = [];
  const ending = await study(
    {
      async attempt(number) {
        const { retries } = rounds[number - 1] ?? {};
        const score = { retries: retries ?? 0, durationMs: 100, steps: 3, costUsd: 0 };
        return { judged: number, passed: retries !== undefined, score };
      },
      async teach({ judged }, subject) {
        const { error, ...advice } = rounds[judged - 1] ?? {};
        if (error) throw error;
        return { subject: `${subject}+${judged}`, converged: false, moves: [], ...advice };
      },
      record: async ({ judged }) => void recorded.push(judged),
    },
    state,
    { iterations: rounds.length, objective: 'reliability', stopAtFirstPass },
  ).catch((error) => error);
  return { ending, recorded, kept: state.best?.judged, notes: state.subject };
}

test('the best pass is kept, and a worse attempt undoes the lesson before it', async () => {
  expect(await studied([{ retries: 2 }, { retries: 0 }, { retries: 1 }])).toMatchObject({
    kept: 2,
    notes: 'notes+1+3',
  });
});

test('a teacher can fail a pass, and cannot pass a failure', async () => {
  const rounds = [{ converged: true }, { retries: 0, objection: 'Wrong field', converged: true }, {}];
  expect(await studied(rounds)).toMatchObject({ kept: undefined, recorded: [1, 2, 3] });
});

test('it stops at convergence, when the teacher gives up, or at the first pass if told to', async () => {
  expect(await studied([{ retries: 0, converged: true }, {}])).toMatchObject({ recorded: [1] });
  expect(await studied([{ stuck: 'A CAPTCHA' }, {}])).toMatchObject({ ending: 'A CAPTCHA', recorded: [1] });
  expect(await studied([{}, { retries: 0 }, {}], true)).toMatchObject({ kept: 2, recorded: [1, 2] });
});

test('a pass is kept and recorded even if the teacher cannot be reached', async () => {
  const error = new Error('The cap is reached.');
  expect(await studied([{ retries: 0, error }, {}])).toMatchObject({ ending: error, kept: 1, recorded: [1] });
});
