// The targets, and the table of verdicts.
const LEAST_WRONG = 500;
const RIGHT_PROVED = 0.9;
const VERDICTS = ['proved', 'refuted', 'unverifiable'];

export function describeMiss({ name, kind, story, fault, verdict, reason, error }) {
  if (error) return `ERROR  ${name}: ${error}`;
  const fix = `${name}: ${kind}${story ? ` (${story})` : ''}`;
  if (fault) return verdict === 'proved' ? `WRONG AND PROVED  ${fix}. It ${fault}` : undefined;
  return verdict === 'proved' ? undefined : `right, ${verdict}  ${fix}. ${reason}`;
}

function line(title, fixes) {
  const counts = VERDICTS.map((one) => fixes.filter(({ verdict }) => verdict === one).length);
  return title.padEnd(44) + [fixes.length, ...counts].map((count) => String(count).padStart(14)).join('');
}

function table(title, fixes) {
  const kinds = [...new Set(fixes.map(({ kind }) => kind))].sort();
  return [
    line(title, fixes),
    line(
      '  on real applications',
      fixes.filter(({ isReal }) => isReal),
    ),
    line(
      '  that pass the sample',
      fixes.filter(({ reason = '' }) => !reason.includes('fails on the sample')),
    ),
    ...kinds.map((kind) =>
      line(
        `    ${kind}`,
        fixes.filter((fix) => fix.kind === kind),
      ),
    ),
  ];
}

export function summarise(results, { isWhole }) {
  const judged = results.filter(({ verdict }) => verdict);
  const [wrong, right] = [judged.filter(({ fault }) => fault), judged.filter(({ fault }) => !fault)];
  const proved = (fixes) => fixes.filter(({ verdict }) => verdict === 'proved').length;
  const misses = [
    judged.length < results.length && 'Some skills could not be tried.',
    isWhole && wrong.length < LEAST_WRONG && `There are fewer than ${LEAST_WRONG} wrong fixes.`,
    proved(wrong) > 0 && 'A wrong fix was proved.',
    proved(right) < RIGHT_PROVED * right.length && `Under ${RIGHT_PROVED * 100}% of the right fixes were proved.`,
  ].filter(Boolean);
  const head = ''.padEnd(44) + ['fixes', ...VERDICTS].map((word) => word.padStart(14)).join('');
  const lines = [head, ...table('Wrong', wrong), ...table('Right', right), '', ...misses];
  return { text: lines.join('\n'), passed: misses.length === 0 };
}
