// A heal's third rung: the doer starts at the broken step, and rejoins the playbook.
import type { BrowserEnvironment } from '../browser/environment.js';
import type { Skill } from '../skill/skill.js';
import { loginAsSkill, siteWithLogin } from '../verify/login-steps.js';
import type { Breakage } from './briefing.js';
import { attempt } from './doer.js';
import { type Judged, judge } from './judge.js';
import type { Model } from './model/model.js';
import { faultsOfNotes, withNotes } from './notes.js';
import { openRecordingSession, type RecordingOptions, type RecordingSession } from './recording-session.js';

export type Fix = Pick<Skill, 'playbook' | 'anchors' | 'strategy' | 'site'> & {
  rung: 'repair' | 'relearn';
  lesson: string;
};

type RepairOptions = Omit<RecordingOptions, 'inputs'> & { maxTurns: number };
type Repair = { fix?: Fix; summary: string };

const MAX_LESSON_LENGTH = 300;

/** The agent's own words are the lesson, unless the safety review finds fault with them. */
export function fixOf(
  { skill, pageTexts }: Judged,
  notes: string,
  { failure }: Pick<Breakage, 'failure'>,
  rung: Fix['rung'] = 'repair',
): Fix {
  const said = notes.replace(/\s+/g, ' ').trim();
  const sound =
    said !== '' &&
    said.length <= MAX_LESSON_LENGTH &&
    faultsOfNotes(skill, withNotes(skill, { pitfalls: [said] }), pageTexts).length === 0;
  const lesson = sound
    ? said
    : `The site changed${failure.stepId ? ` at the step ${failure.stepId}` : ''}, and the way was found anew.`;
  return { playbook: skill.playbook, anchors: skill.anchors, strategy: skill.strategy, rung, lesson };
}

/** Runs the old steps that come before the broken one. When only a check failed, any step may be at fault. */
export async function goToBreak(recording: RecordingSession, { failure }: Pick<Breakage, 'failure'>): Promise<void> {
  const { steps } = recording.skill.playbook;
  const broken = steps.findIndex(({ id }) => id === failure.stepId);
  const [first] = steps;
  if (first && broken !== 0) await recording.runSteps(first.id, (steps[broken - 1] ?? first).id);
  else await recording.start();
}

async function repairSteps(
  browserEnv: BrowserEnvironment,
  model: Model,
  skill: Skill,
  breakage: Breakage,
  options: RepairOptions,
): Promise<Repair> {
  const { maxTurns, signal, artifacts, folder } = options;
  const recording = await openRecordingSession(browserEnv, skill, { ...options, inputs: breakage.inputs });
  const trace = await goToBreak(recording, breakage)
    .then(() => attempt(model, recording, { breakage, maxTurns, signal }))
    .finally(() => recording.close());
  await artifacts.putJson(`${folder}/trace.json`, trace);
  // An opinion may add a failure: a doer that doubts its own fix is believed.
  if (!trace.claim.done) return { summary: `The doer found no fix: ${trace.claim.notes.slice(0, MAX_LESSON_LENGTH)}` };
  const judged = await judge(browserEnv, skill, trace, signal);
  if (!judged.verdict.passed) return { summary: `The doer's fix was not proved. ${judged.verdict.reason}` };
  const fix = fixOf(judged, trace.claim.notes, breakage);
  return { fix, summary: fix.lesson };
}

/** A site's shared login is mended as a task of its own, in a browser that nothing has logged in. */
export async function repairSkill(
  browserEnv: BrowserEnvironment,
  model: Model,
  skill: Skill,
  breakage: Breakage,
  options: RepairOptions,
): Promise<Repair> {
  const { site } = skill;
  if (!breakage.failure.inLogin || !site?.login) return repairSteps(browserEnv, model, skill, breakage, options);
  const login = loginAsSkill(skill);
  const contract = { ...login.contract, goal: 'Log in.', inputs: {}, effects: {}, secrets: site.login.secrets };
  const task = { ...login, contract, strategy: '', site: { ...site, login: undefined } };
  const { fix, summary } = await repairSteps(browserEnv, model, task, { ...breakage, inputs: {} }, options);
  const { playbook, anchors, strategy } = skill;
  return { summary, fix: fix && { ...fix, playbook, anchors, strategy, site: siteWithLogin(skill, fix) } };
}
