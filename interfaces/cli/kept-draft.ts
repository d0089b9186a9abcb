// The draft that a failed import leaves in .belay/drafts/, from which picking and importing can go on.
import { existsSync, realpathSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../../engine/errors.js';
import type { Draft } from '../../engine/import/draft.js';
import { parseSkill } from '../../engine/skill/catalog.js';
import { sameData } from '../../engine/skill/diff.js';
import { type Files, skillPaths, writeFiles } from '../../engine/skill/files.js';
import { type Step, targetOf } from '../../engine/skill/playbook.js';
import type { Target } from '../../engine/skill/target.js';
import { SCHEMA_FOLDER, skillFiles } from '../../engine/skill/write.js';

/** What the recording knew beyond the playbook. `targets` are the drafted ones, to tell which have been changed. */
type Recorded = Pick<Draft, 'alternatives' | 'points'> & { targets: Record<string, Target | undefined> };

const DRAFTS = '.belay/drafts';
const RECORDED = 'recorded.json';

export const draftFolder = (name: string): string => `${DRAFTS}/${name}`;
export const hasDraft = (root: string, name: string): boolean => existsSync(join(root, draftFolder(name), RECORDED));
const aimOf = (step: Step): Target | undefined => targetOf(step) ?? step.expect?.visible;

/** The name of the draft that `path` is the folder of, if it is one. */
export function draftAt(root: string, path: string): string | undefined {
  if (!existsSync(join(path, RECORDED))) return undefined;
  const folder = realpathSync(path);
  return dirname(folder) === join(realpathSync(root), DRAFTS) ? basename(folder) : undefined;
}

/** A skill's files, under the paths that they have in its draft. */
export function inDraft(files: Map<string, string>): Map<string, string> {
  return new Map(
    [...files].map(([path, text]) => [
      path.replace(/^skills/, DRAFTS),
      text.replace(`$schema=../../${SCHEMA_FOLDER}`, `$schema=../../../${SCHEMA_FOLDER}`),
    ]),
  );
}

export function removeDraft(root: string, name: string): Promise<void> {
  return rm(join(root, draftFolder(name)), { recursive: true, force: true });
}

export async function writeDraft(
  root: string,
  { skill, alternatives, points }: Draft,
  previous?: Files,
): Promise<void> {
  const targets = Object.fromEntries(skill.playbook.steps.map((step) => [step.id, aimOf(step)]));
  const recorded: Recorded = { alternatives, points, targets };
  const files = inDraft(skillFiles(skill, previous));
  await writeFiles(root, files.set(`${draftFolder(skill.name)}/${RECORDED}`, JSON.stringify(recorded)));
}

/** `files` is the working tree. The `files` that come back have the draft in place of any skill of its name. */
export async function readDraft(root: string, tree: Files, name: string): Promise<{ draft: Draft; files: Files }> {
  const folder = join(root, draftFolder(name));
  const files: Files = new Map([...tree].filter(([path]) => !path.startsWith(`skills/${name}/`)));
  for (const path of Object.values(skillPaths(name))) {
    const own = join(folder, basename(path));
    if (existsSync(own)) files.set(path, await readFile(own));
  }
  try {
    const skill = parseSkill(files, name, { draft: true });
    const { alternatives, points, targets }: Recorded = JSON.parse(await readFile(join(folder, RECORDED), 'utf8'));
    // A target that was picked or edited stands, in place of all that the recording said.
    const untouched = skill.playbook.steps.filter((step) => sameData(aimOf(step), targets[step.id]));
    const ofUntouched = <T>(byStep: Record<string, T> = {}): Record<string, T> =>
      Object.fromEntries(Object.entries(byStep).filter(([id]) => untouched.some((step) => step.id === id)));
    const recorded = { alternatives: ofUntouched(alternatives), points: ofUntouched(points) };
    return { draft: { skill, ...recorded, warnings: [], recordedSecrets: {} }, files };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.problems.map((one) => ({ ...one, file: one.file?.replace(/^skills/, DRAFTS) })));
  }
}
