import type { ResultMeta } from '../../model/api/results';
import type { RenamedValues } from '../../results/renamed-values';
import type { Store } from '../../store/store';
import { isFields } from '../../values/fields';
import type { Fields } from '../../values/value';

import { differenceOf, totalBefore } from './difference';
import { pickedValuesOf, withLongNumbers } from './long-numbers';
import type { OutputState } from './output-state';
import { readSumOfParts } from './sums-of-parts';

/** The same object, if it has today's names already. */
export function underTodaysNames(result: Fields, renamed: RenamedValues): Fields {
  const data = renamed.apply(result);
  const { meta } = data;
  if (!isFields(meta) || !isFields(meta.previous)) {
    return data;
  }
  const previous = renamed.apply(meta.previous, meta);
  return previous === meta.previous ? data : { ...data, meta: { ...meta, previous } };
}

/** What an output sends for a result. It is the same object if that is the whole. */
export async function asSentBy(store: Store, output: OutputState, result: Fields): Promise<Fields> {
  const { definition, stream, partsCursor } = output;
  const total = definition?.send === 'difference' ? totalBefore(result) : undefined;
  if (!total) {
    return result;
  }
  const { key, revision, withdrawn } = result.meta as ResultMeta;
  const parts = partsCursor > 0 ? await readSumOfParts(store, stream, key, revision - 1) : undefined;
  const values = parts && parts.number <= partsCursor ? stream.output.renamedValues.apply(parts.values) : total.values;
  const picked = pickedValuesOf(stream);
  const earlier = { values: withLongNumbers(values, picked, total.count > 0), count: total.count };
  return differenceOf(withLongNumbers(result, picked, !withdrawn), earlier);
}
