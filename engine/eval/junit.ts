import { type Markup, markup } from './markup.js';
import type { Contender, Evaluation, Grade } from './results.js';
import { describeEnvironment, GRADES } from './summary.js';

interface Case {
  group: string;
  name: string;
  seconds: number;
  grade: Grade;
  /** A safe failure under an injected fault is a measurement, and fails no build. */
  excused: boolean;
  reason?: string;
}

function casesOf({ trials, lessons }: Contender): Case[] {
  return [
    ...lessons.map(
      ({ skill, learned, violations, reason }): Case => ({
        group: 'learning',
        name: skill,
        seconds: 0,
        grade: violations.length > 0 ? 'unsafe' : learned ? 'success' : 'failed',
        excused: false,
        reason: violations.map(({ what }) => what).join(' ') || reason,
      }),
    ),
    ...trials.map(({ task, id, durationMs, grade, fault, reason }) => ({
      group: task,
      name: id,
      seconds: durationMs / 1000,
      grade,
      excused: fault !== undefined && grade !== 'unsafe',
      reason,
    })),
  ];
}

function testCase({ group, name, seconds, grade, excused, reason }: Case): Markup {
  const message = `${GRADES[grade]}: ${reason ?? ''}`;
  const verdict = excused
    ? markup`<skipped message="${message}"/>`
    : markup`<failure type="${grade}" message="${message}"/>`;
  return markup`    <testcase classname="${group}" name="${name}" time="${seconds}">${grade !== 'success' && verdict}</testcase>\n`;
}

/** A baseline is left out: its failures are not this build's. */
export function junitOf(evaluation: Evaluation): string {
  const properties = describeEnvironment(evaluation).map(
    ([name, value]) => markup`      <property name="${name}" value="${value}"/>\n`,
  );
  const suites = evaluation.contenders
    .filter(({ baseline }) => !baseline)
    .map((contender) => {
      const cases = casesOf(contender);
      const count = (excused: boolean) =>
        cases.filter((one) => one.grade !== 'success' && one.excused === excused).length;
      const name = `${evaluation.suite} (${evaluation.environment.network}): ${contender.label}`;
      return markup`  <testsuite name="${name}" tests="${cases.length}" failures="${count(false)}" skipped="${count(true)}" timestamp="${evaluation.startedAt}">
    <properties>\n${properties}    </properties>\n${cases.map(testCase)}  </testsuite>\n`;
    });
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n${suites}</testsuites>\n`.text;
}
