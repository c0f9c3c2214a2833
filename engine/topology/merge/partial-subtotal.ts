import { Packr } from 'msgpackr';

import { Times } from '../../batch/times';
import type { PartialTally } from '../../model/api/partials';
import type { Stored } from '../../values/stored';
import type { Subtotal } from '../rollup/subtotal';
import type { Subtotals } from '../rollup/subtotals';

/** States hold integers of any size, and infinities, which JSON does not. */
const packer = new Packr({ useRecords: false, useBigIntExtension: true });

const scratchTime = new Times(1);

/** `wanted` are the positions of some of the table's KPIs. */
export function encodeSubtotal(subtotal: Subtotal, subtotals: Subtotals, wanted: readonly number[]): PartialTally {
  const counts = wanted.map((kpi) => subtotals.countsOf(subtotal, kpi));
  return {
    leaves: subtotal.leaves,
    stale: subtotal.stale,
    naming: subtotal.naming,
    newest: subtotal.newest?.toString() ?? null,
    gave: counts.map(({ gave }) => gave),
    ignored: counts.map(({ ignored }) => ignored),
    states: packer.pack(wanted.map((kpi) => subtotals.save(subtotal, kpi))).toString('base64'),
    missing: [...subtotal.missing],
  };
}

/** Throws if the states are not those of the table's KPIs. */
export function decodeSubtotal(partial: PartialTally, subtotals: Subtotals): Subtotal {
  const saved = packer.unpack(Buffer.from(partial.states, 'base64')) as Stored[];
  const subtotal = subtotals.create();
  subtotal.leaves = partial.leaves;
  subtotal.stale = partial.stale;
  subtotal.naming = partial.naming;
  subtotal.missing = partial.missing;
  if (partial.newest !== null) {
    scratchTime.set(0, BigInt.asIntN(64, BigInt(partial.newest)));
    subtotal.noteTime(scratchTime.ms[0] as number, scratchTime.nanos[0] as number);
  }
  subtotals.kpis.forEach((_, kpi) => {
    const counts = { gave: partial.gave[kpi] ?? 0, ignored: partial.ignored[kpi] ?? 0 };
    subtotals.load(subtotal, kpi, saved[kpi] as Stored, counts);
  });
  return subtotal;
}
