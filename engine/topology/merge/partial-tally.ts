import { Packr } from 'msgpackr';

import type { PartialTally } from '../../model/api/partials';
import type { Stored } from '../../values/stored';

import type { Measure } from '../plan/measure';
import { Tally } from '../rollup/tally';

/** States hold integers of any size, and infinities, which JSON does not. */
const packer = new Packr({ useRecords: false, useBigIntExtension: true });

/** `wanted` are some of the `measures` that the tally was made for. */
export function encodeTally(tally: Tally, measures: readonly Measure[], wanted: readonly Measure[]): PartialTally {
  const indexes = wanted.map((measure) => measures.indexOf(measure));
  const saved = wanted.map(({ operation }, at) => {
    const states = tally.states[indexes[at] ?? -1];
    return states ? operation.save(states) : null;
  });
  return {
    leaves: tally.leaves,
    stale: tally.stale,
    naming: tally.naming,
    newest: tally.newest?.toString() ?? null,
    gave: indexes.map((index) => tally.gave[index] ?? 0),
    ignored: indexes.map((index) => tally.ignored[index] ?? 0),
    states: packer.pack(saved).toString('base64'),
    missing: [...tally.missing],
  };
}

/** Throws if the states are not those of these KPIs. */
export function decodeTally(partial: PartialTally, measures: readonly Measure[]): Tally {
  const saved = packer.unpack(Buffer.from(partial.states, 'base64')) as Stored[];
  const tally = new Tally(measures);
  tally.leaves = partial.leaves;
  tally.stale = partial.stale;
  tally.naming = partial.naming;
  tally.newest = partial.newest === null ? undefined : BigInt.asIntN(64, BigInt(partial.newest));
  tally.missing = partial.missing;
  measures.forEach((measure, index) => {
    const { operation } = measure;
    tally.gave[index] = partial.gave[index] ?? 0;
    tally.ignored[index] = partial.ignored[index] ?? 0;
    if (saved[index] !== null) {
      // Using them once here keeps a damaged answer from failing in the middle of a pass.
      const states = operation.create();
      operation.merge(states, operation.load(saved[index] as Stored));
      measure.resultOf(states);
      tally.states[index] = states;
    }
  });
  return tally;
}
