// The rules that rank a page's controls, on stored snapshots of the pages in page-pairs.ts.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { labelsShown } from '../../engine/anchors/likeness.js';
import { pointsOf } from '../../engine/repair/moves.js';
import { rank } from '../../engine/repair/re-anchor.js';
import { PAIRS, storedSnapshot } from './page-pairs.js';

const labelOf = ({ fingerprint }) => labelsShown(fingerprint)[0];
const ranked = ({ anchor, controls }) => rank(anchor, controls).map(({ element, trust }) => [labelOf(element), trust]);

it.each([
  ['a synonym, and not the neighbour in its old place', 'synonym', ['Find', 'keyed']],
  ['a field that took its heading into its label', 'heading-in-label', ['Billing address', 'keyed']],
  ['an icon by the word that was in its class', 'icon', ['Quote', 'likely']],
  ['a translation by its place, as no more than likely', 'translation', ['Oszacuj', 'likely']],
  ['two equal claims as a tie', 'twins', ['Details', 'tied']],
])('finds %s', (_, name, best) => expect(ranked(storedSnapshot(name))[0]).toEqual(best));

it.each([
  ['the opposite', 'opposite'],
  ['a neighbour that was there before', 'neighbour'],
  ['the same button of another row', 'row-gone'],
])('rules out %s', (_, name) => {
  const snapshot = storedSnapshot(name);
  expect(snapshot.controls).not.toEqual([]);
  expect(ranked(snapshot)).toEqual([]);
});

it('follows the row that the input names', () => {
  const { anchor, controls } = storedSnapshot('rows-reordered');
  expect(rank(anchor, controls).map(({ element }) => element.fingerprint.row)).toEqual(['{{inputs.id}}']);
});

it('ranks alike in whatever order the controls come', () => {
  for (const name of Object.keys(PAIRS)) {
    const { anchor, controls } = storedSnapshot(name);
    const shuffles = fc.shuffledSubarray(controls, { minLength: controls.length });
    const sorted = (some) => ranked({ anchor, controls: some }).sort();
    fc.assert(
      fc.property(shuffles, (shuffled) => void expect(sorted(shuffled)).toEqual(sorted(controls))),
      { seed: 7, numRuns: 20 },
    );
  }
});

it('looks for a lost control in a menu, and never by ordering, deleting, choosing or undoing', () => {
  const { anchor, controls } = storedSnapshot('toolbar');
  const situation = { anchor, outOfReach: [], plan: { steps: [], pendingResults: [] } };
  const clickable = controls.filter(({ fingerprint }) => fingerprint.role !== 'listbox');
  expect(clickable).toHaveLength(6);
  expect(clickable.filter((control) => pointsOf(situation, control) > 0).map(labelOf)).toEqual(['More']);
});
