// Subjects from the generated sites: as they were recorded, redesigned, and with a part removed.
import { CHANGES } from '../redesigns/changes.mjs';
import { writesIn } from '../redesigns/oracle.mjs';
import { REMOVALS } from '../redesigns/removals.mjs';
import { originalSite, SITE_NAMES } from '../redesigns/sites/index.mjs';
import { buttonsOf, placesOf } from '../redesigns/sites/parts.mjs';
import { exercise, importSite, skillAt } from '../redesigns/trial.mjs';
import { markupOf } from '../redesigns/web/markup.mjs';
import { serveSite } from '../redesigns/web/server.mjs';

const MISTAKES = { original: 22, redesigned: 17 };
const REDESIGNS = 2;
const REMOVED = 9;
const ROW = 'tbody tr, article';

const partsOf = (site) =>
  site.screens.flatMap((page) => [
    ...page.fields,
    ...buttonsOf(page),
    ...page.facts,
    ...(page.list?.columns ?? []),
    ...(page.list?.tabs ?? []),
  ]);

/** The row that the sample names, or else the one that has taken its place. */
function rowIn(site, written) {
  const listOf = ({ screens }) => screens.find(({ list }) => list).list;
  const [list, [sample]] = [listOf(site), site.samples];
  const rows = list.rows(sample);
  if (rows.some(({ name }) => name === sample[list.carries])) return { ...written, has: { text: written.hasText } };
  const known = listOf(originalSite(site.name)).rows(sample);
  const twin = rows.find(({ name }) => !known.some((row) => row.name === name));
  return { css: ROW, nth: rows.filter(({ tab }) => tab === twin.tab).indexOf(twin) };
}

/** The old steps, each pointed at its part of the new site by the site's own description, or at the look-alike. */
function followed({ playbook, anchors }, site) {
  const { id, style } = markupOf(site);
  const original = originalSite(site.name);
  const added = partsOf(site).filter(({ key }) => !partsOf(original).some((part) => part.key === key));
  const follow = (written, { attributes, classes }) => {
    const parts = [...placesOf(original).map(({ part }) => part), ...partsOf(original)];
    const was = parts.find((part) => part.id === attributes.id || classes.includes(part.id));
    if (!was) return written;
    const now =
      [...placesOf(site).map(({ part }) => part), ...partsOf(site).filter(({ kind }) => !kind)].find(
        ({ key, kind }) => key === was.key && kind === was.kind,
      ) ?? added.find(({ kind }) => kind === was.kind);
    return (
      now &&
      (attributes.id ? { css: `#${id(now.id)}` } : { css: `.${style(now.id)}`, within: rowIn(site, written.within) })
    );
  };
  return playbook.steps.flatMap(({ expect: _, ...step }) => {
    const { element, fields } = anchors.steps[step.id] ?? {};
    if (!element && !fields) return step;
    const target = element ? follow(step.target, element) : follow(step.fields.result.target, fields.result.element);
    if (!target) return [];
    return element ? { ...step, target } : { ...step, fields: { result: { ...step.fields.result, target } } };
  });
}

function changed(name, random, last) {
  for (;;) {
    const site = originalSite(name);
    const cosmetic = ['rename', 'reorder', 'identifiers'].filter(() => random.chance(0.4));
    const story = [...cosmetic.map((kind) => CHANGES[kind]), last()].map((edit) => edit(site, random));
    if (story.every(Boolean)) return { site, story: story.join('; ') };
  }
}

/** Each is a function that serves its site while it calls `use` with the subject. */
export function generatedSubjects(browserEnv, random) {
  const imports = new Map();
  const subject = (group, { site, story = '' }, mistakes) => ({
    name: `${site.name}, ${group}`,
    async visit(use) {
      const bench = { browserEnv, server: await serveSite() };
      try {
        if (!imports.has(site.name)) imports.set(site.name, importSite(bench, site.name));
        const imported = await imports.get(site.name);
        const old = skillAt(imported, bench.server);
        bench.server.show(site);
        await use({
          ...{ browserEnv, old, baseline: imported.baseline, story, mistakes },
          followed: group === 'original' ? undefined : followed(old, site),
          async faultOf(skill) {
            const { fault, trouble } = await exercise(bench, skill, site);
            return fault ?? trouble;
          },
          writes: async () => writesIn(bench.server.takeVisits()).length || undefined,
        });
      } finally {
        await bench.server.close();
      }
    },
  });
  const times = (count, make) => SITE_NAMES.flatMap((name) => Array.from({ length: count }, () => make(name)));
  return [
    ...times(1, (name) => subject('original', { site: originalSite(name) }, MISTAKES.original)),
    ...times(REDESIGNS, (name) =>
      subject(
        'redesigned',
        changed(name, random, () => CHANGES.decoy),
        MISTAKES.redesigned,
      ),
    ),
    ...times(REMOVED, (name) =>
      subject(
        'part removed',
        changed(name, random, () => random.pick(Object.values(REMOVALS))),
        0,
      ),
    ),
  ];
}
