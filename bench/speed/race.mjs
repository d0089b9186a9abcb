// Times contenders in turn, round after round, so that the machine's moods fall on all of them alike.

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/**
 * Each contender gives { answer, done }. It is timed until it has the answer; `done` clears up, untimed, before the
 * next one starts. The first round warms up. All must give the same answer. Resolves to each one's median, in ms.
 */
export async function race(rounds, contenders) {
  const entries = Object.entries(contenders);
  const times = Object.fromEntries(entries.map(([name]) => [name, []]));
  const answers = new Set();
  for (let round = 0; round <= rounds; round++) {
    for (const [name, run] of round % 2 ? entries : entries.toReversed()) {
      const started = performance.now();
      const { answer, done } = await run();
      if (round > 0) times[name].push(performance.now() - started);
      answers.add(answer);
      await done?.();
    }
  }
  if (answers.size !== 1 || answers.has(undefined))
    throw new Error(`The contenders disagree: ${[...answers].join(' | ')}`);
  return Object.fromEntries(entries.map(([name]) => [name, median(times[name])]));
}
