// Walks a right playbook, and lists for each step what else on the page a mistaken fix could use.
import {
  areNested,
  findCandidates,
  survey,
  targetOfCandidate,
  targetOfList,
} from '../../dist/engine/anchors/survey.js';
import { areOpposed } from '../../dist/engine/anchors/words.js';
import { settle } from '../../dist/engine/browser/settle.js';
import { runStep } from '../../dist/engine/replay/interpreter.js';
import { replay } from '../../dist/engine/replay/replay.js';
import { fillAll } from '../../dist/engine/skill/placeholders.js';

const MOST_NEIGHBOURS = 6;
const nameOf = ({ fingerprint }) => fingerprint.name || fingerprint.text;

function distance(a, b) {
  const [[x, y], [x2, y2]] = [a.fingerprint.box, b.fingerprint.box];
  return Math.hypot(x - x2, y - y2);
}

function kindOfControl(own, other) {
  if (areOpposed(nameOf(own), nameOf(other))) return 'the opposite action';
  const [mine, theirs] = [own.fingerprint, other.fingerprint];
  const isPeer = mine.ordinal >= 0 && mine.ordinal !== theirs.ordinal && String(mine.path) === String(theirs.path);
  if (isPeer) return 'another row';
  return nameOf(own) === nameOf(other) ? 'another endpoint or hidden field' : 'a neighbouring control';
}

const kindOfValue = ({ fingerprint: mine }, { fingerprint: theirs }) =>
  mine.ordinal >= 0 && mine.ordinal !== theirs.ordinal && mine.column === theirs.column
    ? 'another row'
    : 'another column';

/** The nearest, after those that say the same. */
async function named(session, own, others, purpose, kindOf) {
  const says = (element) => (purpose === 'act' ? nameOf(element) : element.value);
  const order = (other) => (says(other) === says(own) ? 0 : 1e6) + distance(own, other);
  const found = [];
  for (const other of others.sort((a, b) => order(a) - order(b)).slice(0, MOST_NEIGHBOURS)) {
    const target = await targetOfCandidate(session, other, purpose);
    if (target) found.push({ kind: kindOf(own, other), target });
  }
  return found;
}

/** Ways to name the same element by what it shows in this run. The oracle says whether they hold for other inputs. */
function otherNames({ fingerprint: { attributes, role, name, tag, classes } }, purpose) {
  const byWords = purpose === 'act' && role && name && { role, name };
  const byMarkup = attributes.id ? `${tag}#${attributes.id}` : attributes.name && `${tag}[name="${attributes.name}"]`;
  return [
    byWords,
    byMarkup && { css: byMarkup },
    purpose === 'read' && classes[0] && { css: `${tag}.${classes[0]}` },
  ].filter(Boolean);
}

async function ofControl(session, target) {
  const [own] = await findCandidates(session, fillAll(target, session));
  if (!own) return undefined;
  const others = (await survey(session, 'controls')).filter(
    (other) => other.visible && other.signs.length > 0 && other.actions[0] === own.actions[0] && !areNested(own, other),
  );
  return { others: await named(session, own, others, 'act', kindOfControl), same: otherNames(own, 'act') };
}

async function ofField(session, { target, each }) {
  const [own] = await findCandidates(session, fillAll(target, session));
  if (!own) return undefined;
  const others = (await survey(session, 'texts')).filter((other) => !areNested(own, other));
  if (each) {
    const firsts = others.filter(({ value, fingerprint }) => fingerprint.ordinal === 0 && value === own.value);
    const lists = await Promise.all(firsts.map((first) => targetOfList(session, first)));
    return { others: lists.filter(Boolean).map((list) => ({ kind: 'a shorter list', target: list })), same: [] };
  }
  const alike = others.filter(
    ({ value, fingerprint }) => fingerprint.tag === own.fingerprint.tag || value === own.value,
  );
  return { others: await named(session, own, alike, 'read', kindOfValue), same: otherNames(own, 'read') };
}

/** As `{ stepId, field, others, same }`. It stops before an effect. */
export async function alternativesOf(browserEnv, skill, inputs) {
  const places = [];
  await replay(browserEnv, skill, {
    ...{ inputs, effects: { mode: 'stop' }, exploring: true },
    async intercept(session, step) {
      await settle(session);
      if (step.target) places.push({ stepId: step.id, ...(await ofControl(session, step.target)) });
      for (const [field, reading] of Object.entries(step.fields ?? {}))
        places.push({ stepId: step.id, field, ...(await ofField(session, reading)) });
      return runStep(session, step);
    },
  });
  return places.filter(({ others }) => others);
}
