// Finds skills in another repository's files: Belay's own, and those that are only a SKILL.md.
import { UsageError } from '../errors.js';
import { parseContract, skillNames } from '../skill/catalog.js';
import type { Contract } from '../skill/contract.js';
import { type Files, skillPaths } from '../skill/files.js';
import { readHints } from './hints.js';
import { skillNameFrom } from './naming.js';

export interface Listing {
  name: string;
  goal: string;
  url: string;
  effects: string[];
  /** For a skill that is only prose and has to be learned, its file. */
  prose?: string;
}

/** Skills that cannot be read are left out: they could not be added either. */
export function listSkills(files: Files): Listing[] {
  const names = skillNames(files);
  const generated = new Set(names.map((name) => skillPaths(name).manual));
  const list = (name: string, read: () => Contract, prose?: string): Listing[] => {
    try {
      const { goal, url, effects } = read();
      return [{ name, goal, url, effects: Object.keys(effects), prose }];
    } catch (error) {
      if (error instanceof UsageError) return [];
      throw error;
    }
  };
  const proseFiles = [...files].filter(([path]) => path.endsWith('/SKILL.md') && !generated.has(path));
  return [
    ...names.flatMap((name) => list(name, () => parseContract(files, name))),
    ...proseFiles.flatMap(([path, content]) => {
      const name = skillNameFrom(path.replace(/\/SKILL\.md$/, '.md'));
      return list(name, () => readHints(path, content, { name }).skill.contract, path);
    }),
  ];
}

/** Those that hold every word, with matches in the name first. */
export function searchSkills<T extends Listing>(listings: T[], query: string): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const inName = ({ name }: Listing): number => words.filter((word) => name.includes(word)).length;
  return listings
    .filter(({ name, goal, url }) => words.every((word) => `${name} ${goal} ${url}`.toLowerCase().includes(word)))
    .sort((a, b) => inName(b) - inName(a) || a.name.localeCompare(b.name));
}
