// Adds up the verdicts, and says whether they meet the bar.

/** The share of broken, healable cases that must be healed. Cases that never broke the skill do not count. */
const HEALED_AT_LEAST = 0.95;
const VERDICTS = ['healed', 'survived', 'refused', 'gave-up', 'wrong', 'error'];

export const isMiss = ({ verdict }) => ['gave-up', 'wrong', 'error'].includes(verdict);

function tally(results, key) {
  const counts = {};
  for (const result of results) counts[result[key]] = (counts[result[key]] ?? 0) + 1;
  return counts;
}

function table(results, key) {
  const line = (name, cells) => name.padEnd(16) + cells.map((cell) => String(cell).padStart(10)).join('');
  const row = (name, some) =>
    line(name, [some.length, ...VERDICTS.map((verdict) => tally(some, 'verdict')[verdict] ?? 0)]);
  const rows = Object.keys(tally(results, key))
    .sort()
    .map((name) =>
      row(
        name,
        results.filter((each) => each[key] === name),
      ),
    );
  return [line(key, ['cases', ...VERDICTS]), ...rows, row('all', results)].join('\n');
}

export function summarise(results) {
  const healed = results.filter(({ verdict }) => verdict === 'healed');
  const broken = results.filter(({ healable, verdict }) => healable && verdict !== 'survived').length;
  const times = healed.map(({ ms }) => ms).sort((a, b) => a - b);
  const verdicts = tally(results, 'verdict');
  return {
    verdicts,
    broken,
    rungs: tally(healed, 'rung'),
    medianMs: times[Math.floor(times.length / 2)],
    slowestMs: times.at(-1),
    misses: tally(results.filter(isMiss), 'cause'),
    passed: healed.length >= HEALED_AT_LEAST * broken && !verdicts.wrong && !verdicts.error,
  };
}

export function describeResult(result) {
  const { number, site, kind, verdict, rung, ms, story, broke, cause, detail } = result;
  const line = [
    `#${number}`.padEnd(5),
    site.padEnd(9),
    kind.padEnd(15),
    verdict.padEnd(9),
    rung,
    ms && `${(ms / 1000).toFixed(1)} s`,
  ];
  const why = isMiss(result) ? [story.join('; '), broke && `broke: ${broke}`, `${cause}: ${detail ?? ''}`] : [];
  return [line.filter(Boolean).join(' '), ...why.filter(Boolean)].join('\n      ');
}

export function describeSummary(results) {
  const { verdicts, broken, rungs, medianMs, slowestMs, misses, passed } = summarise(results);
  const listed = (counts) =>
    Object.entries(counts)
      .map(([name, count]) => `${name} ${count}`)
      .join(', ') || 'none';
  const healed = verdicts.healed ?? 0;
  const lines = [
    `Healed ${healed} of the ${broken} healable cases that broke the skill${broken ? ` (${((100 * healed) / broken).toFixed(1)}%)` : ''}.`,
    `Rungs: ${listed(rungs)}.`,
    medianMs &&
      `From failure to a proved fix: median ${(medianMs / 1000).toFixed(1)} s, slowest ${(slowestMs / 1000).toFixed(1)} s.`,
    `Misses: ${listed(misses)}.`,
    `${passed ? 'Meets' : 'Misses'} the bar: ${HEALED_AT_LEAST * 100}% healed, and nothing wrong.`,
  ];
  return [table(results, 'site'), table(results, 'kind'), lines.filter(Boolean).join('\n')].join('\n\n');
}
