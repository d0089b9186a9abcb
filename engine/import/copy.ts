// Another repository's skill as it would be in this one.
import { UsageError } from '../errors.js';
import { parseContract, parseSettings, parseSkill, skillNames } from '../skill/catalog.js';
import { type Files, type SkillPaths, skillPaths } from '../skill/files.js';
import { isSkillName, SKILL_NAME_RULE } from '../skill/lint.js';
import { renderManual } from '../skill/manual.js';
import type { Skill } from '../skill/skill.js';
import { suggestion } from '../skill/suggest.js';
import { skillFiles } from '../skill/write.js';
import { readHints } from './hints.js';
import { listSkills } from './search.js';

const COPIED: (keyof SkillPaths)[] = ['contract', 'playbook', 'anchors', 'strategy'];

/** SKILL.md is written afresh: the copy there is prose for agents that the review has not seen. */
export function copySkill(theirs: Files, wanted: string, ours: Files, name = wanted): { skill: Skill; files: Files } {
  const [from, to] = [skillPaths(wanted), skillPaths(name)];
  if (!isSkillName(name)) throw new UsageError(`"${name}" cannot name a skill. ${SKILL_NAME_RULE}`);
  if (Object.values(to).some((path) => ours.has(path)))
    throw new UsageError(`skills/${name} exists. Choose another --name.`);

  if (!skillNames(theirs).includes(wanted)) {
    const listings = listSkills(theirs);
    const prose = listings.find((listing) => listing.name === wanted)?.prose;
    const hint = suggestion(
      wanted,
      listings.map((listing) => listing.name),
    );
    if (!prose) throw new UsageError(`No skill there is named "${wanted}".${hint}`);
    const { skill } = readHints(prose, theirs.get(prose) ?? '', { name });
    return { skill, files: skillFiles(skill) };
  }

  const { site } = parseContract(theirs, wanted);
  if (site !== undefined && !Object.hasOwn(parseSettings(ours).sites, site)) {
    throw new UsageError(`The skill shares the login of the site "${site}". Add that site to your belay.yaml first.`);
  }
  const files: Files = new Map();
  for (const part of COPIED) {
    const content = theirs.get(from[part]);
    if (content !== undefined) files.set(to[part], content);
  }
  const skill = parseSkill(new Map([...ours, ...files]), name, { draft: true });
  return { skill, files: files.set(to.manual, renderManual(skill)) };
}
