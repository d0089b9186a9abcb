// What a proposal rests on. `proofOf` is the only way to make a `Proof`, and prove.ts gathers its evidence.
// This file loads no browser, so an activity that only publishes can use it.
import type { StoredProof } from '../store/records.js';

/** A type with a private member cannot be written as an object literal, nor copied with a spread. */
declare class Sealed {
  private readonly sealed: true;
}

interface Facts<Image> extends Omit<StoredProof, 'before' | 'after'> {
  /** The sample that was hidden from the model that made the change. */
  heldOut?: string;
  /** Screenshots of the old version failing and of the new one passing. */
  before?: Image;
  after?: Image;
}

/** `Image` is a masked JPEG, or its reference in the store while the proof travels through a workflow. */
export type Proof<Image = Uint8Array> = Readonly<Facts<Image>> & Sealed;

/** One run of the version that is to be proved. */
export interface ProofRun {
  sample: string;
  /** Why it did not pass. */
  fault: string | undefined;
  /** The site was down or shut the browser out, so the fault says nothing of the change. */
  couldNotRun?: boolean;
  /** Ids of the steps that were not run, because they come at or after an effect. */
  untested: string[];
}

export interface Evidence
  extends Partial<Pick<Facts<Uint8Array>, 'oldFails' | 'heldOut' | 'before' | 'after' | 'compared' | 'notCompared'>> {
  runs: ProofRun[];
  /** A reason to refuse the change even if every run passed. */
  objection?: string;
  /** What would have to be seen before the change could be called right. */
  lacking?: string;
  /** By default, the samples of `runs`. */
  samples?: string[];
}

/** A change is proved when it was run, every run passed, nothing objects to it and no evidence is lacking. */
export function proofOf({ runs, objection, lacking, oldFails = false, samples, ...shown }: Evidence): Proof {
  const faults = runs.flatMap(({ fault }) => fault ?? []);
  const refutation = runs.find(({ fault, couldNotRun }) => fault && !couldNotRun)?.fault ?? objection;
  const reason = refutation ?? faults[0] ?? lacking ?? (runs.length === 0 ? 'No sample was run.' : undefined);
  const facts: Facts<Uint8Array> = {
    proved: reason === undefined,
    verdict: refutation ? 'refuted' : reason ? 'unverifiable' : 'proved',
    reason,
    oldFails,
    passes: runs.length - faults.length,
    attempts: runs.length,
    samples: samples ?? [...new Set(runs.map(({ sample }) => sample))],
    untested: [...new Set(runs.flatMap(({ untested }) => untested))],
    ...shown,
  };
  return facts as Proof;
}

/** The same proof, with its screenshots moved into or out of the store. */
export async function mapScreenshots<From, To>(
  proof: Proof<From>,
  move: (image: From, name: 'before' | 'after') => Promise<To | undefined>,
): Promise<Proof<To>> {
  const moved = (name: 'before' | 'after') => (proof[name] === undefined ? undefined : move(proof[name], name));
  const facts: Facts<To> = { ...proof, before: await moved('before'), after: await moved('after') };
  return facts as Proof<To>;
}
