import { TOTAL_PREFIX } from '../../model/definition/topology';
import { didYouMean } from '../../model/suggest';
import { DefinitionFault } from '../../values/errors';
import { fieldReader, setField } from '../../values/fields';
import type { Fields } from '../../values/value';

import type { Level } from './level';

/** The KPIs of the root that an expression reads, each as `total.NAME`. Throws a DefinitionFault. */
export function totalsAmong(fields: readonly string[], kpis: readonly string[], levels: readonly Level[]): string[] {
  const named = fields.filter((field) => field.startsWith(TOTAL_PREFIX)).map((f) => f.slice(TOTAL_PREFIX.length));
  // Any other name may be a part of a node's own value "total".
  const misspelt = named.find((name) => !kpis.includes(name) && didYouMean(name, kpis) !== '');
  if (misspelt !== undefined) {
    throw new DefinitionFault(`there is no KPI "${misspelt}" to take the total of${didYouMean(misspelt, kpis)}`);
  }
  const totals = named.filter((name) => kpis.includes(name));
  if (totals.length > 0 && !levels.some(({ isRoot }) => isRoot)) {
    throw new DefinitionFault(
      `${TOTAL_PREFIX}${totals[0]} is a KPI of the root; end "levels" with one that has no key, such as { name: all }`
    );
  }
  return totals;
}

/** Lets an expression over `values` read these KPIs of the `root`. */
export function setTotals(values: Fields, kpis: readonly string[], root: Fields): void {
  kpis.forEach((name) => setField(values, TOTAL_PREFIX + name, fieldReader(name)(root) ?? null));
}
