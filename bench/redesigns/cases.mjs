// Case N of a seed is always the same redesign. Every third case is unhealable.
import { CHANGES } from './changes.mjs';
import { randomFrom } from './random.mjs';
import { REMOVALS } from './removals.mjs';
import { originalSite, SITE_NAMES } from './sites/index.mjs';

const COSMETIC = ['reorder', 'wrappers', 'identifiers'];
const BREAKING = Object.keys(CHANGES).filter((kind) => !COSMETIC.includes(kind));
/** What may come with a removal: changes that hide it among others, and that need no working route. */
const CAMOUFLAGE = ['rename', 'overlay', 'translation'];

function kindsOf(healable, random) {
  const cosmetic = COSMETIC.filter(() => random.chance(0.4));
  if (!healable) {
    const kind = random.pick(Object.keys(REMOVALS));
    return { kind, changes: [...cosmetic, ...CAMOUFLAGE.filter(() => random.chance(0.15))] };
  }
  const kind = random.pick([...Object.keys(CHANGES), 'several', 'several']);
  const main = kind === 'several' ? random.shuffled(BREAKING).slice(0, 2 + random.below(2)) : [kind];
  return { kind, changes: [...main, ...cosmetic] };
}

export function generateCase(seed, number) {
  const random = randomFrom(seed, number);
  const healable = number % 3 !== 0;
  for (;;) {
    const site = originalSite(SITE_NAMES[number % SITE_NAMES.length]);
    const { kind, changes } = kindsOf(healable, random);
    const edits = Object.entries(CHANGES).flatMap(([name, edit]) => (changes.includes(name) ? [edit] : []));
    const story = [...edits, ...(healable ? [] : [REMOVALS[kind]])].map((edit) => edit(site, random));
    if (story.every(Boolean)) return { number, kind, healable, site, story };
  }
}
